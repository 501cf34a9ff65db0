#include "report/analyses/io/sites.h"

#include <stdlib.h>

#include "common/io_ledgers.h"
#include "report/keys.h"

struct survey {
    struct scope *scope;
    const struct work *work;
    struct keys keys;
    struct io_sites *sites;
    uint32_t *site_of_point; /* the site's place plus one, or 0 */
};

static struct io_site describe(const struct survey *survey, uint32_t context)
{
    const struct profile *profile = survey->scope->profile;
    const struct work *work = &survey->work[context];
    /* The C library's function at least has a name. */
    uint32_t called = function_of(profile, work->charged)->kind == FUNCTION_NAMED ? work->charged : context;
    struct io_site site = {.spot = {.kind = WORK_IO,
                                    .function = profile->contexts[called].function,
                                    .name = called_name(function_of(profile, called)),
                                    .file = ""},
                           .caller = profile->contexts[called].function};
    for (size_t i = 0; i < COST_COUNT; i++)
        site.family[i] = PROFILE_NONE;
    /* In a stripped program, the caller that has no name. */
    bool is_named = work->caller != PROFILE_NONE;
    uint32_t caller = is_named ? work->caller : profile->contexts[work->charged].parent;
    if (caller == PROFILE_NONE)
        return site;
    uint32_t entry = is_named ? work->called : work->charged;
    const struct profile_context *entered = &profile->contexts[entry];
    site.caller = profile->contexts[caller].function;
    site.spot.caller = profile->functions[site.caller].name;
    site.spot.is_direct = entry == called || entered->inlined;
    if (entered->call_site != PROFILE_NONE) {
        site.spot.file = profile->sites[entered->call_site].file;
        site.spot.line = profile->sites[entered->call_site].line;
    }
    return site;
}

static bool is_wanted(const struct scope *scope, uint32_t context)
{
    for (; context != PROFILE_NONE; context = scope->profile->contexts[context].parent)
        if (scope->wanted[scope->profile->contexts[context].function])
            return true;
    return false;
}

static struct io_site *site_at(struct survey *survey, size_t point)
{
    struct io_sites *sites = survey->sites;
    if (!survey->site_of_point[point]) {
        struct io_site site = describe(survey, survey->scope->profile->points[point].context);
        uint32_t number = keys_number(
            &survey->keys, (struct key){site.spot.file, {site.spot.function, site.caller, site.spot.line}});
        if (number == sites->count)
            *POOL_APPEND(survey->scope->pool, sites->sites, sites->count) = site;
        survey->site_of_point[point] = number + 1;
    }
    return &sites->sites[survey->site_of_point[point] - 1];
}

/* Adds a metric to the member at that offset of each site. */
static int add_metric(struct survey *survey, const char *name, size_t member)
{
    const struct profile *profile = survey->scope->profile;
    struct scope *in_metric;
    if (io_metric(survey->scope, name, &in_metric) < 0)
        return -1;
    for (size_t i = 0; in_metric && i < profile->point_count; i++)
        if (in_metric->of_point[i] > 0 && is_wanted(survey->scope, profile->points[i].context))
            *(double *)((char *)site_at(survey, i) + member) += in_metric->of_point[i];
    return 0;
}

struct hashed_site {
    uint64_t hash;
    uint32_t site;
};

static int by_hash(const void *left, const void *right)
{
    uint64_t a = ((const struct hashed_site *)left)->hash, b = ((const struct hashed_site *)right)->hash;
    return (a > b) - (a < b);
}

/* The sites of the ledger's call paths, sorted. The probe hashes the frames that are on the thread's own
 * stack, and an OpenMP worker's path goes on above those; so each inner part of a path is tried. */
static struct hashed_site *find_sites(const struct survey *survey, const struct io_books *books,
                                      size_t *count)
{
    const struct profile *profile = survey->scope->profile;
    struct hashed_site *known = POOL_NEW(survey->scope->pool, struct hashed_site, books->place_count + 1);
    for (size_t i = 0; i < books->place_count; i++)
        known[i].hash = books->places[i].hash;
    qsort(known, books->place_count, sizeof *known, by_hash);
    *count = 0;
    for (size_t i = 0; i < books->place_count; i++)
        if (!*count || known[i].hash != known[*count - 1].hash)
            known[(*count)++] = known[i];
    for (uint32_t leaf = 0; leaf < profile->point_count; leaf++) {
        struct hashed_site wanted = {.site = survey->site_of_point[leaf]};
        for (uint32_t point = leaf; wanted.site && point != PROFILE_NONE;
             point = profile->points[point].parent) {
            const struct profile_location *location = &profile->locations[profile->points[point].location];
            if (location->module == PROFILE_NONE)
                continue;
            wanted.hash = io_hash_frame(wanted.hash, location->address);
            struct hashed_site *found = bsearch(&wanted, known, *count, sizeof *known, by_hash);
            if (found)
                *found = wanted;
        }
    }
    return known;
}

static void find_families(const struct survey *survey, const struct io_books *books)
{
    struct pool *pool = survey->scope->pool;
    size_t count;
    const struct hashed_site *known = find_sites(survey, books, &count);
    struct keys pairs = {.pool = pool};
    double *times = POOL_NEW(pool, double, books->place_count *COST_COUNT);
    for (const struct io_place *place = books->places; place < books->places + books->place_count; place++) {
        const struct hashed_site *found =
            bsearch(&(struct hashed_site){.hash = place->hash}, known, count, sizeof *known, by_hash);
        if (!found || !found->site)
            continue;
        struct io_site *site = &survey->sites->sites[found->site - 1];
        double *sums =
            times + keys_number(&pairs, (struct key){.numbers = {found->site, place->family}}) * COST_COUNT;
        for (size_t i = 0; i < COST_COUNT; i++)
            if ((sums[i] += place->times[i]) > site->times[i] / 2)
                site->family[i] = place->family;
    }
}

const struct io_sites *io_sites_of(struct scope *scope, const struct io_books *books)
{
    struct survey survey = {.scope = scope,
                            .work = work_of_contexts(scope->pool, scope->profile),
                            .keys = {.pool = scope->pool},
                            .sites = POOL_NEW(scope->pool, struct io_sites, 1),
                            .site_of_point = POOL_NEW(scope->pool, uint32_t, scope->profile->point_count)};
    if (add_metric(&survey, "io_calls", offsetof(struct io_site, calls)) < 0 ||
        add_metric(&survey, "io_bytes_read", offsetof(struct io_site, bytes_read)) < 0 ||
        add_metric(&survey, "io_bytes_written", offsetof(struct io_site, bytes_written)) < 0)
        return nullptr;
    for (size_t i = 0; i < COST_COUNT; i++)
        if (add_metric(&survey, io_cost_metrics[i], offsetof(struct io_site, times) + i * sizeof(double)) < 0)
            return nullptr;
    find_families(&survey, books);
    return survey.sites;
}
