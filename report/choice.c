#include "report/choice.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "common/nearest.h"

/* "topdown" and "top_down" are "top-down". */
static bool is_spelling_of(const char *typed, const char *name)
{
    for (; *name; name++) {
        if (*name == '-' || *name == '_')
            typed += *typed && strchr("-_ ", *typed);
        else if (tolower((unsigned char)*typed++) != tolower((unsigned char)*name))
            return false;
    }
    return !*typed;
}

int choose(const char *kind, const char *typed, const char *const *names, size_t count, struct error *error)
{
    struct nearest nearest = {.typed = typed};
    char list[400] = "";
    for (size_t i = 0; i < count; i++)
        if (!strcmp(typed, names[i]))
            return (int)i;
    for (size_t i = 0; i < count; i++) {
        if (is_spelling_of(typed, names[i]))
            return (int)i;
        nearest_consider(&nearest, names[i]);
        size_t used = strlen(list);
        if (used + strlen(names[i]) + sizeof ", , ..." <= sizeof list)
            snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", names[i]);
        else if (!strstr(list, "..."))
            snprintf(list + used, sizeof list - used, ", ...");
    }
    if (nearest.name)
        return error_set(error, "unknown %s '%.100s'; did you mean '%s'? There are: %s", kind, typed,
                         nearest.name, list);
    return error_set(error, "unknown %s '%.100s'; there are: %s", kind, typed, list);
}
