#include "reducer/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "database/memory.h"
#include "database/schema.h"
#include "reducer/listener.h"
#include "reducer/source_file.h"

/* A line is hot if this share of a step is spent in it or in what it calls. */
#define HOT_SHARE 0.001
#define LINES_AROUND 6
/* The lines from a function's start to a hot one are kept too, if they are no more than this. */
#define LINES_FROM_START 60

static void add_line(struct source_lines *sources, const char *file, uint32_t number, const char *text)
{
    struct profile_source line = {pool_text(&sources->texts, file), pool_text(&sources->texts, text), number};
    uint32_t row;
    if (keymap_add(&sources->places, (struct key){(uintptr_t)line.file, number, 0}, &row))
        APPEND(sources->lines, sources->count, line);
    sources->lines[row].text = greater_text(sources->lines[row].text, line.text);
}

void source_add_profile(struct source_lines *sources, const struct profile *profile)
{
    for (size_t i = 0; i < profile->source_count; i++)
        add_line(sources, profile->sources[i].file, profile->sources[i].line, profile->sources[i].text);
}

static double *share_of_sites(const struct profile *profile, const double *point_shares)
{
    double *points = NEW(double, profile->point_count), *sites = NEW(double, profile->site_count);
    for (size_t i = profile->point_count; i-- > 0;) {
        const struct profile_point *point = &profile->points[i];
        points[i] += point_shares[i];
        sites[profile->locations[point->location].site] += points[i];
        if (point->parent != PROFILE_NONE)
            points[point->parent] += points[i];
    }
    for (size_t i = profile->site_count; i-- > 0;)
        if (profile->sites[i].inlined_at != PROFILE_NONE)
            sites[profile->sites[i].inlined_at] += sites[i];
    free(points);
    return sites;
}

static int compare_sites(const void *first, const void *second, void *argument)
{
    const struct profile_site *a = (struct profile_site *)argument + *(const uint32_t *)first;
    const struct profile_site *b = (struct profile_site *)argument + *(const uint32_t *)second;
    return strcmp(a->file, b->file) ?: COMPARE(a->line, b->line) ?: COMPARE(a, b);
}

/* Returns their rows, by file. One line can be many sites, each inlined elsewhere. */
static uint32_t *find_hot_sites(const struct profile *profile, const double *point_shares, size_t *count)
{
    double *shares = share_of_sites(profile, point_shares);
    uint32_t *rows = memory_sequence(profile->site_count);
    qsort_r(rows, profile->site_count, sizeof *rows, compare_sites, profile->sites);
    *count = 0;
    for (size_t first = 0, end; first < profile->site_count; first = end) {
        const struct profile_site *site = &profile->sites[rows[first]];
        double share = 0;
        for (end = first; end < profile->site_count && profile->sites[rows[end]].line == site->line &&
                          profile->sites[rows[end]].file == site->file;
             end++)
            share += shares[rows[end]];
        if (site->line && *site->file && share >= HOT_SHARE)
            rows[(*count)++] = rows[first];
    }
    free(shares);
    return rows;
}

static void add_range(struct source_lines *sources, const char *path, const struct source_file *file,
                      size_t first, size_t last)
{
    for (size_t line = first > LINES_AROUND ? first - LINES_AROUND : 1;
         line <= MIN(last + LINES_AROUND, file->count); line++)
        add_line(sources, path, line, file->lines[line - 1]);
}

static void add_around(struct source_lines *sources, const struct profile *profile,
                       const struct profile_site *site, const struct source_file *file)
{
    const struct profile_function *function = &profile->functions[site->function];
    bool starts_here = function->file == site->file && function->line;
    bool starts_near =
        starts_here && function->line <= site->line && site->line - function->line <= LINES_FROM_START;
    add_range(sources, site->file, file, starts_near ? function->line : site->line, site->line);
    if (starts_here && !starts_near)
        add_range(sources, site->file, file, function->line, function->line);
}

/* Lines of two versions of a file must not be mixed. Returns whether any are held. */
static bool holds_lines(const struct source_lines *sources, const char *path, const struct source_file *file,
                        bool *agree)
{
    bool holds = false;
    *agree = true;
    for (const struct profile_source *line = sources->lines; line < sources->lines + sources->count; line++) {
        if (line->file != path)
            continue;
        holds = true;
        if (line->line - 1 >= file->count || strcmp(file->lines[line->line - 1], line->text) != 0)
            *agree = false;
    }
    return holds;
}

static void add_file(struct source_lines *sources, const struct profile *profile, const uint32_t *sites,
                     size_t count, const struct reducer_options *options)
{
    const char *path = profile->sites[*sites].file;
    struct source_file file = {};
    struct error refusal;
    int found = source_file_find(&file, profile, path, options, &refusal);
    bool agree, holds = holds_lines(sources, pool_text(&sources->texts, path), &file, &agree);
    if (found < 0 && !holds)
        tell_warning(options, "%s", refusal.text);
    for (size_t i = 0; found > 0 && agree && i < count; i++)
        add_around(sources, profile, &profile->sites[sites[i]], &file);
    source_file_free(&file);
}

void source_add_hot_lines(struct source_lines *sources, const struct profile *profile,
                          const double *point_shares, const struct reducer_options *options)
{
    size_t count;
    uint32_t *sites = find_hot_sites(profile, point_shares, &count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && profile->sites[sites[end]].file == profile->sites[sites[first]].file)
            end++;
        add_file(sources, profile, sites + first, end - first, options);
    }
    free(sites);
}

void source_settle(struct source_lines *sources, struct profile *profile)
{
    schema_sort(TABLE_SOURCES, sources->lines, sources->count);
    profile->sources = sources->lines;
    profile->source_count = sources->count;
    sources->lines = nullptr;
}

void source_free(struct source_lines *sources)
{
    text_pool_free(&sources->texts);
    keymap_free(&sources->places);
    free(sources->lines);
}
