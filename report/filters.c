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
    const char *suffix = strstr(module->name, ".so");
    char stem[NAME_MAX + 1];
    snprintf(stem, sizeof stem, "%.*s", suffix ? (int)(suffix - module->name) : NAME_MAX, module->name);
    /* "*lmp*" must not match every library in a folder called lmp. */
    return strchr(glob, '/') ? matches(glob, module->path)
                             : matches(glob, module->name) || matches(glob, stem);
}

/* The length of the next piece of a C++ name: an operator with its symbol, all of a template's arguments, or
 * else one character. */
static size_t piece_length(const char *at)
{
    size_t length = strlen("operator");
    if (!strncmp(at, "operator", length))
        return length + (!strncmp(at + length, "()", 2) ? 2 : strspn(at + length, "<>=-"));
    size_t depth = *at == '<';
    for (length = 1; depth && at[length]; length++)
        depth += (at[length] == '<') - (at[length] == '>');
    return length;
}

/* Tries the name without its parameters, and then without each outer scope. */
static bool matches_bare(const char *glob, const char *name, bool with_templates, int flags)
{
    char bare[1024];
    size_t used = 0;
    for (const char *at = name; *at && !(*at == '(' && at > name && !strchr(": ", at[-1]));) {
        size_t length = piece_length(at);
        if ((with_templates || *at != '<') && used + length < sizeof bare)
            used = (size_t)((char *)mempcpy(bare + used, at, length) - bare);
        at += length;
    }
    bare[used] = '\0';
    for (const char *at = bare; *at; at += piece_length(at))
        if ((at == bare || at[-1] == ':') && (!strcmp(glob, at) || fnmatch(glob, at, flags) == 0))
            return true;
    return false;
}

bool filter_matches_function(const char *glob, const char *name, bool any_case)
{
    int flags = any_case ? FNM_CASEFOLD : 0;
    return matches(glob, name) || (!strncmp(name, "PMPI_", 5) && fnmatch(glob, name + 1, flags) == 0) ||
           matches_bare(glob, name, true, flags) || matches_bare(glob, name, false, flags);
}
