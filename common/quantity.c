#include "common/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct quantity_unit time_units[] = {
    {" ms msec ", 1e-3},
    {"  s sec secs second seconds ", 1},
    {" m min mins minute minutes ", 60},
    {" h hr hour hours ", 3600},
    {" d day days ", 86400},
    {},
};

bool quantity_parse(const char *text, const struct quantity_unit *units, double *value)
{
    char *suffix, word[16];
    text += strspn(text, " \t");
    double number = strtod(text, &suffix);
    suffix += strspn(suffix, " \t");
    if (!(isdigit((unsigned char)*text) || *text == '.') || suffix == text || !isfinite(number) ||
        snprintf(word, sizeof word, " %s ", suffix) >= (int)sizeof word)
        return false;
    for (; units->names; units++)
        if (strcasestr(units->names, word)) {
            *value = number * units->factor;
            return true;
        }
    return false;
}
