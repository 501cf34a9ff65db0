#include "report/diff/comparison.h"

#include <math.h>

#include "report/metric.h"

#define NOISE_DEVIATIONS 3

static int open_run(struct comparison *comparison, enum side side, struct profile *profile,
                    struct error *error)
{
    struct compared_run *run = &comparison->runs[side];
    struct query query = comparison->request.query;
    query.step = comparison->request.steps[side];
    /* These are applied in matching, as a function may be in one run alone. */
    query.function = query.module = nullptr;
    if (!(run->scope = scope_open(profile, &query, error)) || !(run->usage = usage_of(run->scope)))
        return error_prefix(error, "%s", comparison->request.names[side]);
    if (comparison_is_scaled(comparison) && !run->usage->complete)
        return error_set(
            error, "--scaling needs every rank of both runs, and only some of %s are measured or selected",
            comparison->request.names[side]);
    for (size_t i = 0; i < run->scope->rank_count; i++)
        run->workers += run->usage->ranks[i].cores;
    run->total = run->scope->total;
    run->samples = metric_is_exact(run->scope) ? INFINITY : fmax(run->usage->samples, 1);
    return 0;
}

/* The forest is the matched paths, whose vertices take the labels in `group`. */
static struct sums sum_by(const struct comparison *comparison, enum side side, const uint32_t *group,
                          size_t count)
{
    const struct matching *matching = &comparison->matching;
    struct scope *scope = comparison->runs[side].scope;
    uint32_t *parent = POOL_NEW(scope->pool, uint32_t, matching->path_count);
    uint32_t *vertex = POOL_NEW(scope->pool, uint32_t, scope->profile->point_count);
    for (size_t i = 0; i < matching->path_count; i++)
        parent[i] = matching->paths[i].parent;
    for (size_t i = 0; i < scope->profile->point_count; i++)
        vertex[i] = matching->path_of_context[side][scope->profile->points[i].context];
    return sums_of_groups(scope, &(struct grouping){matching->path_count, count, parent, group, vertex});
}

static void add_up(struct comparison *comparison, enum side side)
{
    const struct matching *matching = &comparison->matching;
    struct compared_run *run = &comparison->runs[side];
    uint32_t *group = POOL_NEW(comparison->pool, uint32_t, matching->path_count);
    for (uint32_t i = 0; i < matching->path_count; i++)
        group[i] = i;
    run->paths = sum_by(comparison, side, group, matching->path_count);
    for (uint32_t i = 0; i < matching->path_count; i++)
        group[i] = matching->paths[i].function;
    run->functions = sum_by(comparison, side, group, matching->function_count);
    for (uint32_t i = 0; i < matching->path_count; i++)
        group[i] = matching->functions[matching->paths[i].function].wanted ? 0 : PROFILE_NONE;
    run->wanted = *sum_by(comparison, side, group, 1).inclusive;
}

/* Cores that wait without spinning lose scaling too, so their time gets the last function and path. */
static void add_up_with_idle(struct comparison *comparison)
{
    struct matching *matching = &comparison->matching;
    uint32_t function = (uint32_t)matching->function_count, path = (uint32_t)matching->path_count;
    *POOL_APPEND(comparison->pool, matching->functions, matching->function_count) =
        (struct matched_function){"<idle>", "", "", .wanted = !comparison_is_filtered(comparison)};
    *POOL_APPEND(comparison->pool, matching->paths, matching->path_count) =
        (struct matched_path){PROFILE_NONE, function};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        struct compared_run *run = &comparison->runs[side];
        double idle = fmax(run->usage->cores * run->usage->elapsed - run->total, 0);
        add_up(comparison, side);
        run->functions.exclusive[function] = run->functions.inclusive[function] = idle;
        run->paths.exclusive[path] = run->paths.inclusive[path] = idle;
        run->total += idle;
    }
}

static int compare(struct comparison *comparison, struct profile *const profiles[SIDE_COUNT],
                   struct error *error)
{
    const struct comparison_request *request = &comparison->request;
    struct compared_run *before = &comparison->runs[BEFORE], *after = &comparison->runs[AFTER];
    if (open_run(comparison, BEFORE, profiles[BEFORE], error) < 0 ||
        open_run(comparison, AFTER, profiles[AFTER], error) < 0)
        return -1;
    comparison->factor = request->scaling == SCALING_WEAK ? after->workers / before->workers : 1;
    comparison->matching = match_profiles(comparison->pool, (struct scope *[]){before->scope, after->scope},
                                          &request->query, request->inside_calls);
    if (comparison_is_scaled(comparison) && after->scope->selection.metric == METRIC_CPU_TIME) {
        add_up_with_idle(comparison);
    } else {
        add_up(comparison, BEFORE);
        add_up(comparison, AFTER);
    }
    if (comparison_is_filtered(comparison) && before->wanted == 0 && after->wanted == 0)
        return error_set(error, "no function of either run passes --function and --module%s",
                         request->inside_calls ? "" : "; for those inside library calls add --inside-calls");
    return 0;
}

struct comparison *comparison_open(struct profile *const profiles[SIDE_COUNT],
                                   const struct comparison_request *request, struct error *error)
{
    struct pool *pool = pool_create();
    struct comparison *comparison = POOL_NEW(pool, struct comparison, 1);
    comparison->pool = pool;
    comparison->request = *request;
    if (compare(comparison, profiles, error) == 0)
        return comparison;
    comparison_close(comparison);
    return nullptr;
}

void comparison_close(struct comparison *comparison)
{
    if (!comparison)
        return;
    scope_close(comparison->runs[BEFORE].scope);
    scope_close(comparison->runs[AFTER].scope);
    pool_free(comparison->pool);
}

/* The total is measured, and each sample is taken to fall in a function by an independent draw. */
static double variance(const struct compared_run *run, double amount)
{
    return amount * fmax(run->scope->total - amount, 0) / run->samples;
}

struct change change_between(const struct comparison *comparison, double before, double after)
{
    double factor = comparison->factor, excess = after - factor * before;
    double spread = factor * factor * variance(&comparison->runs[BEFORE], before) +
                    variance(&comparison->runs[AFTER], after);
    return (struct change){before, after, excess, share_of(excess, factor * before),
                           NOISE_DEVIATIONS * sqrt(spread)};
}
