#include "report/filters.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/rankset.h"

static bool matches(const char *glob, const char *text)
{
    return !strcmp(glob, text) || fnmatch(glob, text, 0) == 0;
}

/* "PREFIX[SET]SUFFIX" */
static bool matches_range(const char *pattern, const char *host)
{
    const char *open = strchr(pattern, '['), *close = strchr(pattern, ']');
    if (!open || close <= open + 1 || strncmp(pattern, host, (size_t)(open - pattern)) != 0)
        return false;
    const char *digits = host + (open - pattern);
    if (!isdigit((unsigned char)*digits))
        return false;
    char set[PATH_MAX], *suffix;
    snprintf(set, sizeof set, "%.*s", (int)(close - open - 1), open + 1);
    unsigned long number = strtoul(digits, &suffix, 10);
    return number <= RANK_MAX && rankset_contains(set, (uint32_t)number) && matches(close + 1, suffix);
}

static bool matches_host(const char *pattern, const char *host)
{
    struct error ignored;
    char set[PATH_MAX];
    bool is_range = sscanf(pattern, "%*[^[][%4095[^]]", set) == 1 && rankset_check(set, &ignored) == 0;
    return is_range ? matches_range(pattern, host) : matches(pattern, host);
}

bool filter_matches_host(const char *list, const char *host)
{
    char pattern[PATH_MAX], short_host[NAME_MAX + 1];
    snprintf(short_host, sizeof short_host, "%.*s", (int)strcspn(host, "."), host);
    while (*(list += strspn(list, ", "))) {
        size_t length = 0;
        for (bool inside = false; list[length] && (inside || !strchr(", ", list[length])); length++)
            inside = list[length] == '[' || (inside && list[length] != ']');
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, list);
        if (matches_host(pattern, host) || matches_host(pattern, short_host))
            return true;
        list += length;
    }
    return false;
}

bool filter_matches_module(const char *glob, const struct profile_module *module)
{
    /* "*lmp*" must not match every library in a folder called lmp. */
    return matches(glob, strchr(glob, '/') ? module->path : module->name);
}

bool filter_matches_function(const char *glob, const char *name)
{
    if (matches(glob, name) || (!strncmp(name, "PMPI_", 5) && matches(glob, name + 1)))
        return true;
    char bare[1024];
    size_t length = 0;
    while (name[length] && !(name[length] == '(' && length && !strchr(": ", name[length - 1])))
        length++;
    snprintf(bare, sizeof bare, "%.*s", (int)length, name);
    for (const char *tail = bare;; tail += 2) {
        if (matches(glob, tail))
            return true;
        if (!(tail = strstr(tail, "::")))
            return false;
    }
}
