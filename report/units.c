#include "report/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "common/util.h"

__attribute__((format(printf, 1, 2))) static struct numeral numeral(const char *format, ...)
{
    struct numeral result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static struct numeral three_digits(double value, const char *unit)
{
    double size = fabs(value);
    return numeral("%.*f%s", size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2, value, unit);
}

struct numeral say_seconds(double seconds)
{
    double size = fabs(seconds);
    if (size == 0)
        return numeral("0 s");
    if (size < 0.0005)
        return numeral("%.0f us", seconds * 1e6);
    if (size < 0.0995)
        return numeral("%.0f ms", seconds * 1e3);
    if (size < 599.5)
        return three_digits(seconds, " s");
    if (size < 7200)
        return three_digits(seconds / 60, " min");
    if (size < 1000 * 3600.0)
        return three_digits(seconds / 3600, " h");
    return numeral("%s h", say_count(seconds / 3600).text);
}

struct numeral say_bytes(double bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
        bytes /= 1024;
    return unit ? three_digits(bytes, units[unit]) : numeral("%.0f B", bytes);
}

struct numeral say_count(double count)
{
    if (fabs(count) >= 1e18)
        return numeral("%.3g", count);
    struct numeral digits = numeral("%.0f", count), grouped = {};
    char *next = grouped.text;
    size_t left = strlen(digits.text);
    for (const char *digit = digits.text; *digit; digit++) {
        *next++ = *digit;
        if (--left && left % 3 == 0 && *digit != '-')
            *next++ = ',';
    }
    return grouped;
}

static struct numeral tenths_of_percent(double share)
{
    if (share > 0 && share < 0.0005)
        return numeral("<0.1%%");
    return share >= 0.9995 && share < 1 - 1e-9 ? numeral("99.9%%") : numeral("%.1f%%", share * 100);
}

struct numeral say_share(double share)
{
    if ((share > 0 && share < 0.01) || (share > 0.99 && share < 1 - 1e-9))
        return tenths_of_percent(share);
    return numeral("%.0f%%", share * 100);
}

enum unit unit_of_change(enum unit unit)
{
    return unit == UNIT_SECONDS ? UNIT_SECONDS_CHANGE
           : unit == UNIT_BYTES ? UNIT_BYTES_CHANGE
                                : UNIT_COUNT_CHANGE;
}

struct numeral numeral_for_people(double value, enum unit unit)
{
    if (isnan(value))
        return numeral("-");
    switch (unit) {
    case UNIT_COUNT:
        return say_count(value);
    case UNIT_SECONDS:
        return say_seconds(value);
    case UNIT_BYTES:
        return say_bytes(value);
    case UNIT_SHARE:
        return tenths_of_percent(value);
    case UNIT_NUMBER:
        return fabs(value) >= 999.5 ? say_count(value) : three_digits(value, "");
    case UNIT_SECONDS_CHANGE:
        return numeral("%s%s", value > 0 ? "+" : "", say_seconds(value).text);
    case UNIT_COUNT_CHANGE:
        return numeral("%s%s", value > 0 ? "+" : "", say_count(value).text);
    case UNIT_BYTES_CHANGE:
        return numeral("%s%s", value > 0 ? "+" : "", say_bytes(value).text);
    case UNIT_SHARE_CHANGE:
        return numeral("%+.1f%%", value * 100);
    default:
        return numeral("%.0f", value);
    }
}

/* By hand because printf takes nine tenths of the time of a large table. */
struct numeral numeral_for_programs(double value)
{
    if (isnan(value))
        return (struct numeral){""};
    double size = fabs(value);
    if (size >= 1e18)
        return numeral("%.17g", value);
    uint64_t whole = (uint64_t)size, billionths = (uint64_t)((size - (double)whole) * 1e9 + 0.5);
    whole += billionths / NS_PER_SECOND;
    billionths %= NS_PER_SECOND;

    char digits[2 * sizeof(struct numeral)] = "", *next = digits + sizeof(struct numeral);
    if (billionths) {
        int places = 9;
        for (; billionths % 10 == 0; billionths /= 10)
            places--;
        for (; places--; billionths /= 10)
            *--next = (char)('0' + billionths % 10);
        *--next = '.';
    }
    do
        *--next = (char)('0' + whole % 10);
    while (whole /= 10);
    if (value < 0 && strcmp(next, "0") != 0)
        *--next = '-';
    struct numeral result;
    memcpy(result.text, next, sizeof result.text);
    return result;
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}

const char *unit_name(enum unit unit)
{
    static const char *const names[] = {[UNIT_TEXT] = "text",          [UNIT_INDEX] = "index",
                                        [UNIT_COUNT] = "count",        [UNIT_SECONDS] = "seconds",
                                        [UNIT_BYTES] = "bytes",        [UNIT_SHARE] = "share",
                                        [UNIT_NUMBER] = "number",      [UNIT_SECONDS_CHANGE] = "seconds",
                                        [UNIT_COUNT_CHANGE] = "count", [UNIT_BYTES_CHANGE] = "bytes",
                                        [UNIT_SHARE_CHANGE] = "share"};
    return names[unit];
}
