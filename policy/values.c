#include "policy/values.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/figures.h"
#include "common/nearest.h"
#include "common/quantity.h"
#include "common/spec.h"
#include "common/util.h"

#define INTEGER_MAX 1e15

static int refuse(cfg_t *section, const cfg_opt_t *key, const char *text, const char *expected)
{
    cfg_error(section, "%s is '%.80s', but must be %s", key->name, text, expected);
    return -1;
}

static bool parse_integer(const char *text, const struct quantity_unit *units, double least, long *result)
{
    double value;
    if (!quantity_parse(text, units, &value) || value < least || value > INTEGER_MAX)
        return false;
    *result = (long)value;
    return true;
}

int value_count(cfg_t *section, cfg_opt_t *key, const char *text, void *result)
{
    static const struct quantity_unit units[] = {{"  ", 1}, {}};
    return !strchr(text, '.') && parse_integer(text, units, 1, result)
               ? 0
               : refuse(section, key, text, "a whole number from 1 up");
}

int value_seconds(cfg_t *section, cfg_opt_t *key, const char *text, void *result)
{
    return parse_integer(text, time_units, 0, result)
               ? 0
               : refuse(section, key, text, "a time such as 30s, 5m, 2h or 7d");
}

int value_bytes(cfg_t *section, cfg_opt_t *key, const char *text, void *result)
{
    static const struct quantity_unit units[] = {{"  b ", 1},
                                                 {" k kb kib ", 0x1p10},
                                                 {" m mb mib ", 0x1p20},
                                                 {" g gb gib ", 0x1p30},
                                                 {" t tb tib ", 0x1p40},
                                                 {}};
    return parse_integer(text, units, 0x1p20, result)
               ? 0
               : refuse(section, key, text, "a size of at least 1M, such as 512M or 2G");
}

int value_analysis(cfg_t *section, cfg_opt_t *key, const char *text, void *result)
{
    long analysis = strcasecmp(text, "all") == 0 ? (long)UINT_MAX : (long)spec_analysis_named(text);
    *(long *)result = analysis;
    return analysis ? 0 : refuse(section, key, text, "an analysis such as hotspots or summary, or all");
}

static const struct quantity_unit shares[] = {{"  ", 1}, {" % ", 0.01}, {}};

int value_number(cfg_t *section, cfg_opt_t *key, const char *text, void *result)
{
    return quantity_parse(text, shares, result) ? 0
                                                : refuse(section, key, text, "a number such as 0.25 or 25%");
}

int value_fraction(cfg_t *section, cfg_opt_t *key, const char *text, void *result)
{
    return quantity_parse(text, shares, result) && *(double *)result <= 1
               ? 0
               : refuse(section, key, text, "from 0 to 1, or a percentage such as 25%");
}

int value_absolute_path(cfg_t *section, cfg_opt_t *key, const char *text, void *result)
{
    *(const char **)result = text;
    return text[0] == '/' && text[strspn(text, "/")] && strlen(text) < PATH_MAX / 2
               ? 0
               : refuse(section, key, text, "a folder's absolute path");
}

int value_metric(cfg_t *section, cfg_opt_t *key, const char *text, void *result)
{
#define NAME(name, unit) #name,
    static const char *const names[] = {FIGURES(NAME)};
    struct nearest nearest = {.typed = text};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        if (strcasecmp(text, names[i]) == 0) {
            *(const char **)result = names[i];
            return 0;
        }
        nearest_consider(&nearest, names[i]);
    }
    char expected[128];
    snprintf(expected, sizeof expected, "a figure of the report, such as %s",
             nearest.name ? nearest.name : "mpi_share");
    return refuse(section, key, text, expected);
}
