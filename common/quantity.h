/* Numbers with a unit, as people type them: "30s", "1.5 GiB". */
#pragma once

struct quantity_unit {
    const char *names; /* each between spaces; two spaces stand for no unit */
    double factor;
};

/* In seconds, which need no unit. */
extern const struct quantity_unit time_units[];

/* `units` ends in {}, and their names take any letter case. The number is not negative. */
bool quantity_parse(const char *text, const struct quantity_unit *units, double *value);
