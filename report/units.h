/* Numbers as people and as programs read them. */
#pragma once

enum unit {
    UNIT_TEXT,
    UNIT_INDEX, /* a rank, a line: whole, and never grouped in thousands */
    UNIT_COUNT,
    UNIT_SECONDS,
    UNIT_BYTES,
    UNIT_SHARE, /* 1 is the whole */
    UNIT_NUMBER,
    UNIT_SECONDS_CHANGE, /* these are shown with their sign */
    UNIT_COUNT_CHANGE,
    UNIT_BYTES_CHANGE,
    UNIT_SHARE_CHANGE,
};

/* For a difference of counts, seconds or bytes. */
enum unit unit_of_change(enum unit unit);

/* Returned by value, so that `printf("%s", seconds(t).text)` needs no buffer. */
struct numeral {
    char text[40];
};

/* Rounded, with a unit: "1.25 s", "3.1 GiB", "12.5%". NAN gives "-". */
struct numeral numeral_for_people(double value, enum unit unit);

/* A plain decimal with up to nine places, which is exact for times. NAN gives "". */
struct numeral numeral_for_programs(double value);

/* For use in sentences, where shares are whole percents but never rounded to none or all. */
struct numeral say_share(double share);
struct numeral say_seconds(double seconds);
struct numeral say_bytes(double bytes);
struct numeral say_count(double count);

/* "s" unless count is 1. */
const char *plural(double count);

/* As the viewer knows it: "seconds", "bytes"... */
const char *unit_name(enum unit unit);
