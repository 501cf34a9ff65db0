/* --fail-above: whether the later run is worse than a limit allows. */
#include "report/diff/comparison.h"

static bool is_cut_short(const struct scope *scope)
{
    bool all_finished = !scope->step->lost_count;
    for (size_t i = 0; i < scope->rank_count; i++)
        all_finished &= scope->ranks[i]->finished;
    return !all_finished;
}

static int check_alike(const struct comparison *comparison, struct error *error)
{
    const struct compared_run *before = &comparison->runs[BEFORE], *after = &comparison->runs[AFTER];
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        if (is_cut_short(comparison->runs[side].scope))
            return error_set(error,
                             "--fail-above cannot judge: ranks of %s were lost, were killed or still run",
                             comparison->request.names[side]);
    if ((before->usage->complete && after->usage->complete) ||
        before->scope->rank_count == after->scope->rank_count)
        return 0;
    return error_set(error,
                     "--fail-above cannot judge: the runs were measured in %zu and in %zu ranks; "
                     "choose the same ones with --rank",
                     before->scope->rank_count, after->scope->rank_count);
}

static const char *growth(struct pool *pool, const char *what, double expected, double after, double limit)
{
    if (after <= expected * (1 + limit))
        return nullptr;
    if (expected == 0)
        return pool_printf(pool, "%s grew from nothing", what);
    return pool_printf(pool, "%s grew by %s", what,
                       numeral_for_people(after / expected - 1, UNIT_SHARE).text);
}

static const char *find_excess(const struct comparison *comparison, double limit)
{
    struct pool *pool = comparison->pool;
    const struct compared_run *before = &comparison->runs[BEFORE], *after = &comparison->runs[AFTER];
    const char *metric = scope_metric_title(after->scope);
    /* Totals are measured, but a function's part of them is sampled. */
    if (comparison_is_filtered(comparison)) {
        struct change change = change_between(comparison, before->wanted, after->wanted);
        const char *what = pool_printf(pool, "the chosen functions' %s", metric);
        return change.excess > change.noise
                   ? growth(pool, what, comparison->factor * change.before, change.after, limit)
                   : nullptr;
    }
    if (comparison_is_scaled(comparison)) {
        double loss = 1 - scaling_efficiency(comparison);
        return loss > limit ? pool_printf(pool, "%s of the run is lost to scaling",
                                          numeral_for_people(loss, UNIT_SHARE).text)
                            : nullptr;
    }
    const char *excess = growth(pool, metric, before->total, after->total, limit);
    if (excess || comparison->request.query.metric)
        return excess;
    return growth(pool, "elapsed time", before->usage->elapsed, after->usage->elapsed, limit);
}

int comparison_judge(const struct comparison *comparison, double limit, const char **excess,
                     struct error *error)
{
    if (check_alike(comparison, error) < 0)
        return -1;
    *excess = find_excess(comparison, limit);
    return 0;
}
