#include "report/analyses/openmp/lock_sites.h"

#include <fnmatch.h>

#include "common/util.h"
#include "report/keys.h"

/* By the name of the function that waited, of which a library has several. */
static const char *kind_of(const char *function)
{
    static const struct {
        const char *glob, *kind;
    } kinds[] = {
        {"*mutex*", "mutex"},         {"*rdlock*", "read lock"},      {"*wrlock*", "write lock"},
        {"*spin_lock*", "spin lock"}, {"*critical*", "omp critical"}, {"*atomic*", "omp atomic"},
        {"*ordered*", "omp ordered"}, {"*doacross*", "omp ordered"},  {"*omp_set_*lock*", "omp lock"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        if (fnmatch(kinds[i].glob, function, 0) == 0)
            return kinds[i].kind;
    return "lock";
}

static struct place place_of(const struct profile *profile, const struct work *work, uint32_t frame)
{
    uint32_t caller = work[frame].caller, called = work[frame].called;
    /* Code with no name is the program's too, and not its caller. */
    if (caller == PROFILE_NONE ||
        (!work[called].in_call && function_of(profile, called)->kind == FUNCTION_UNNAMED)) {
        caller = profile->contexts[frame].parent;
        called = frame;
    }
    if (caller == PROFILE_NONE)
        return (struct place){function_of(profile, frame), "", 0};
    const struct profile_site *site = &profile->sites[profile->contexts[called].call_site];
    return (struct place){function_of(profile, caller), site->file, site->line};
}

const struct lock_sites *lock_sites_of(struct scope *scope, const struct work *work)
{
    const struct profile *profile = scope->profile;
    const double *waits = amounts_of_points(scope, "lock_waits");
    const double *times = waits ? amounts_of_points(scope, "lock_wait_time") : nullptr;
    if (!times)
        return nullptr;
    struct lock_sites *sites = POOL_NEW(scope->pool, struct lock_sites, 1);
    struct keys keys = {.pool = scope->pool}, kinds = {.pool = scope->pool};
    for (size_t point = 0; point < profile->point_count; point++) {
        if (!waits[point])
            continue;
        uint32_t frame = frame_of_point(profile, point);
        struct lock_site site = {.place = place_of(profile, work, frame),
                                 .lock = kind_of(function_of(profile, frame)->name)};
        size_t row = keys_number(
            &keys, (struct key){site.place.file,
                                {site.place.line, (uint32_t)(site.place.function - profile->functions),
                                 keys_number(&kinds, (struct key){.text = site.lock})}});
        if (row == sites->count)
            *POOL_APPEND(scope->pool, sites->rows, sites->count) = site;
        sites->rows[row].waits += waits[point];
        sites->rows[row].time += times[point];
        sites->waits += waits[point];
        sites->time += times[point];
    }
    for (size_t i = 0; i < sites->count; i++)
        if (!sites->worst || sites->rows[i].time > sites->worst->time)
            sites->worst = &sites->rows[i];
    return sites;
}

const char *say_lock_site(struct pool *pool, const struct lock_site *site, struct finding *finding)
{
    return pool_printf(pool, "%s in %s", site->lock,
                       say_place(pool, site->place.function->name, &site->place, finding));
}
