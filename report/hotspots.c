#include "report/hotspots.h"

#include <math.h>
#include <string.h>

#include "report/keys.h"
#include "report/order.h"

#define READY_MADE_SPREADS 20

struct charges {
    struct hotspot *spots;
    size_t count;
    uint32_t *spot_of; /* for each context, or PROFILE_NONE */
    uint32_t *context; /* for each hotspot: the heaviest that is charged */
};

/* One name for a library's inner functions, which mean nothing to the user. nullptr for any other. */
static const char *alias_of(const struct profile *profile, const struct work *work)
{
    const struct profile_function *function = function_of(profile, work->charged);
    if (work->kind == WORK_OPENMP)
        return "OpenMP waiting";
    /* The entry points of a stripped libgfortran jump away, and leave no frame. */
    bool in_fortran = !strncmp(module_name(profile, function), "libgfortran", strlen("libgfortran"));
    return work->kind == WORK_IO && in_fortran && function->kind == FUNCTION_UNNAMED ? "Fortran I/O"
                                                                                     : nullptr;
}

static void charge(struct scope *scope, const struct work *work, struct charges *charges)
{
    const struct profile *profile = scope->profile;
    struct keys keys = {.pool = scope->pool};
    double *charged = POOL_NEW(scope->pool, double, profile->context_count);
    charges->spots = POOL_NEW(scope->pool, struct hotspot, profile->context_count);
    charges->spot_of = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    charges->context = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++) {
        charges->spot_of[i] = PROFILE_NONE;
        if (scope->exclusive[i] == 0)
            continue;
        bool by_caller = work[i].in_call && work[i].caller != PROFILE_NONE;
        struct key key = {.numbers = {work[i].kind,
                                      alias_of(profile, &work[i])
                                          ? PROFILE_NONE
                                          : profile->contexts[work[i].charged].function,
                                      by_caller ? profile->contexts[work[i].caller].function : PROFILE_NONE}};
        uint32_t spot = charges->spot_of[i] = keys_number(&keys, key);
        charged[work[i].charged] += scope->exclusive[i];
        if (charges->spots[spot].amount == 0 || charged[work[i].charged] > charged[charges->context[spot]])
            charges->context[spot] = work[i].charged;
        charges->spots[spot].amount += scope->exclusive[i];
    }
    charges->count = keys.count;
}

/* For each function, the site with the most of its own time, or PROFILE_NONE. */
static uint32_t *hottest_sites(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    double *of_site = POOL_NEW(scope->pool, double, profile->site_count);
    for (size_t i = 0; i < profile->point_count; i++)
        of_site[site_of(profile, i) - profile->sites] += scope->of_point[i];
    uint32_t *hottest = POOL_NEW(scope->pool, uint32_t, profile->function_count);
    for (size_t i = 0; i < profile->function_count; i++)
        hottest[i] = PROFILE_NONE;
    for (uint32_t i = 0; i < profile->site_count; i++) {
        uint32_t *best = &hottest[profile->sites[i].function];
        if (profile->sites[i].line && of_site[i] > (*best == PROFILE_NONE ? 0 : of_site[*best]))
            *best = i;
    }
    return hottest;
}

static void describe(struct scope *scope, const struct work *work, struct charges *charges)
{
    const struct profile *profile = scope->profile;
    const uint32_t *hottest = hottest_sites(scope);
    for (size_t i = 0; i < charges->count; i++) {
        struct hotspot *spot = &charges->spots[i];
        uint32_t context = charges->context[i];
        const struct profile_function *function = function_of(profile, context);
        spot->kind = work[context].kind;
        spot->function = profile->contexts[context].function;
        spot->name = alias_of(profile, &work[context]) ?: called_name(function);
        const struct work *own = &work[context];
        spot->is_call = own->in_call;
        spot->caller_module = PROFILE_NONE;
        uint32_t site = own->in_call ? PROFILE_NONE : hottest[spot->function];
        if (own->caller != PROFILE_NONE && (own->in_call || function->kind != FUNCTION_NAMED))
            spot->caller = function_of(profile, own->caller)->name;
        if (spot->caller && own->in_call) {
            site = profile->contexts[own->called].call_site;
            spot->caller_module = function_of(profile, own->caller)->module;
            spot->is_direct = own->called == context || profile->contexts[own->called].inlined;
        }
        bool placed = site != PROFILE_NONE;
        spot->file = placed ? profile->sites[site].file : "";
        spot->line = placed ? profile->sites[site].line : 0;
    }
}

static int measure_spreads(struct scope *scope, struct charges *charges)
{
    uint32_t *vertex = POOL_NEW(scope->pool, uint32_t, scope->profile->point_count);
    uint32_t *parent = POOL_NEW(scope->pool, uint32_t, charges->count);
    for (size_t i = 0; i < scope->profile->point_count; i++)
        vertex[i] = charges->spot_of[scope->profile->points[i].context];
    for (size_t i = 0; i < charges->count; i++)
        parent[i] = PROFILE_NONE;
    struct grouping grouping = {charges->count, charges->count, parent, nullptr, vertex};
    const struct tally *tallies = scope_groups(scope, &grouping);
    for (size_t i = 0; tallies && i < charges->count; i++)
        charges->spots[i].spread = &tallies[i].exclusive;
    return tallies ? 0 : -1;
}

/* A ready-made statistic is the hotspot's own when one's values are among the other's and their sums agree.
 */
static const struct statistic *if_same(const struct scope *scope, const struct hotspot *spot,
                                       const struct tally *tally)
{
    const struct statistic *statistic = spot->is_call ? &tally->inclusive : &tally->exclusive;
    return fabs(statistic->sum * scope->scale - spot->amount) <= 1e-9 * spot->amount ? statistic : nullptr;
}

static int find_spreads(struct scope *scope, struct charges *charges, const uint32_t *order)
{
    const struct tally *functions = scope_functions(scope);
    for (size_t i = 0; functions && i < charges->count && i < READY_MADE_SPREADS; i++) {
        struct hotspot *spot = &charges->spots[order[i]];
        if (spot->kind == WORK_OPENMP || (spot->spread = if_same(scope, spot, &functions[spot->function])))
            continue;
        if (fabs(scope->inclusive[charges->context[order[i]]] - spot->amount) > 1e-9 * spot->amount)
            continue;
        const struct tally *contexts = scope_contexts(scope);
        if (!contexts)
            return -1;
        spot->spread = if_same(scope, spot, &contexts[charges->context[order[i]]]);
    }
    return functions ? 0 : -1;
}

struct hotspots *hotspots_of(struct scope *scope, bool hurry)
{
    struct hotspots *hotspots = POOL_NEW(scope->pool, struct hotspots, 1);
    hotspots->work = work_of_contexts(scope->pool, scope->profile);
    struct charges charges;
    charge(scope, hotspots->work, &charges);
    describe(scope, hotspots->work, &charges);
    double *weights = POOL_NEW(scope->pool, double, charges.count);
    for (size_t i = 0; i < charges.count; i++)
        hotspots->of_kind[charges.spots[i].kind] += weights[i] = charges.spots[i].amount;
    const uint32_t *order = order_by_weight(scope->pool, weights, charges.count);
    if ((hurry && scope_pass_is_slow(scope) ? find_spreads(scope, &charges, order)
                                            : measure_spreads(scope, &charges)) < 0)
        return nullptr;
    hotspots->spots = POOL_NEW(scope->pool, struct hotspot, charges.count);
    for (; hotspots->count < charges.count; hotspots->count++)
        hotspots->spots[hotspots->count] = charges.spots[order[hotspots->count]];
    return hotspots;
}

const struct hotspot *hotspot_of_kind(const struct hotspots *hotspots, enum work_kind kind)
{
    for (size_t i = 0; i < hotspots->count; i++)
        if (hotspots->spots[i].kind == kind)
            return &hotspots->spots[i];
    return nullptr;
}

const char *hotspot_label(struct pool *pool, const struct hotspot *spot, size_t width)
{
    const char *name = text_brief(pool, spot->name, width);
    if (!spot->caller)
        return name;
    return pool_printf(pool, "%s %s %s", name, spot->is_direct ? "in" : "under",
                       text_brief(pool, spot->caller, width));
}

/* Functions that ran at all on behalf of MPI or OpenMP are left out, unless that was negligible. */
static const struct tally *ready_made_useful(struct scope *scope, const struct work *work)
{
    const struct profile *profile = scope->profile;
    const struct tally *all = scope_functions(scope);
    if (!all)
        return nullptr;
    double *waiting = POOL_NEW(scope->pool, double, profile->function_count);
    for (size_t i = 0; i < profile->context_count; i++)
        waiting[profile->contexts[i].function] += work_is_waiting(work[i].kind) ? scope->exclusive[i] : 0;
    struct tally *useful = POOL_NEW(scope->pool, struct tally, profile->function_count);
    for (size_t i = 0; i < profile->function_count; i++)
        if (waiting[i] <= 0.001 * all[i].exclusive.sum * scope->scale)
            useful[i] = all[i];
    return useful;
}

const struct tally *useful_tallies(struct scope *scope, const struct work *work, bool hurry)
{
    const struct profile *profile = scope->profile;
    if (hurry && scope_pass_is_slow(scope))
        return ready_made_useful(scope, work);
    uint32_t *group = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    uint32_t *vertex = POOL_NEW(scope->pool, uint32_t, profile->point_count);
    for (size_t i = 0; i < profile->context_count; i++)
        group[i] = profile->contexts[i].function;
    for (size_t i = 0; i < profile->point_count; i++)
        vertex[i] = work_is_waiting(work[profile->points[i].context].kind) ? PROFILE_NONE
                                                                           : profile->points[i].context;
    const uint32_t *parent = scope_context_forest(scope).parent;
    return scope_groups(
        scope, &(struct grouping){profile->context_count, profile->function_count, parent, group, vertex});
}
