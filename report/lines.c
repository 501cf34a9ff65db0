#include "report/lines.h"

#include <stdlib.h>
#include <string.h>

#include "report/keys.h"

#define TAB_WIDTH 4

static uint32_t *group_sites(struct scope *scope, struct lines *lines)
{
    const struct profile *profile = scope->profile;
    uint32_t *group = POOL_NEW(scope->pool, uint32_t, profile->site_count);
    struct keys keys = {.pool = scope->pool};
    for (size_t i = 0; i < profile->site_count; i++) {
        const struct profile_site *site = &profile->sites[i];
        bool placed = *site->file && site->line;
        group[i] = PROFILE_NONE;
        if (!scope->wanted[site->function])
            continue;
        group[i] = keys_number(&keys, placed ? (struct key){site->file, {site->line}}
                                             : (struct key){.numbers = {site->function}});
        if (group[i] == lines->count)
            *POOL_APPEND(scope->pool, lines->lines, lines->count) =
                (struct line){placed ? site->file : "", placed ? site->line : 0, site->function, nullptr};
    }
    return group;
}

/* The forest is the contexts, labelled with the lines that call them, and then the points as their leaves. */
struct grouping lines_grouping(struct scope *scope, struct lines *lines)
{
    const struct profile *profile = scope->profile;
    *lines = (struct lines){};
    const uint32_t *of_site = group_sites(scope, lines);
    size_t count = profile->context_count + profile->point_count;
    uint32_t *parent = POOL_NEW(scope->pool, uint32_t, count),
             *group = POOL_NEW(scope->pool, uint32_t, count);
    uint32_t *vertex = POOL_NEW(scope->pool, uint32_t, profile->point_count);
    for (size_t i = 0; i < profile->context_count; i++) {
        uint32_t site = profile->contexts[i].call_site;
        parent[i] = profile->contexts[i].parent;
        group[i] = site == PROFILE_NONE ? site : of_site[site];
    }
    for (size_t i = 0; i < profile->point_count; i++) {
        vertex[i] = (uint32_t)(profile->context_count + i);
        parent[vertex[i]] = profile->points[i].context;
        group[vertex[i]] = of_site[profile->locations[profile->points[i].location].site];
    }
    return (struct grouping){count, lines->count, parent, group, vertex};
}

int lines_of(struct scope *scope, struct lines *lines)
{
    struct grouping grouping = lines_grouping(scope, lines);
    const struct tally *tallies = scope_groups(scope, &grouping);
    if (!tallies)
        return -1;
    size_t kept = 0;
    for (size_t i = 0; i < lines->count; i++) {
        lines->lines[i].tally = &tallies[i];
        if (tallies[i].inclusive.sum > 0)
            lines->lines[kept++] = lines->lines[i];
    }
    lines->count = kept;
    return 0;
}

static int compare_sources(const void *left, const void *right)
{
    const struct profile_source *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

const struct profile_source *source_find(const struct profile *profile, const char *file, uint32_t line)
{
    struct profile_source wanted = {.file = file, .line = line};
    return profile->source_count
               ? bsearch(&wanted, profile->sources, profile->source_count, sizeof wanted, compare_sources)
               : nullptr;
}

const char *source_text(struct pool *pool, const struct profile *profile, const char *file, uint32_t line)
{
    const struct profile_source *source = source_find(profile, file, line);
    if (!source || !strchr(source->text, '\t'))
        return source ? source->text : nullptr;
    char *text = pool_array(pool, strlen(source->text) + 1, TAB_WIDTH);
    size_t length = 0;
    for (const char *next = source->text; *next; next++)
        do
            text[length++] = *next == '\t' ? ' ' : *next;
        while (*next == '\t' && length % TAB_WIDTH);
    return text;
}
