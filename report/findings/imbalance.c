/* Some ranks have more to do, and the others wait for them. */
#include <math.h>

#include "report/findings/finder.h"
#include "report/order.h"

/* Of the slowest rank's CPU time. */
#define LEAST_SAVING 0.1

/* Those nearer to the slowest than to the mean. */
static const char *say_heavy_ranks(const struct summary *summary, size_t *count)
{
    const struct usage *usage = summary->usage;
    double bar = (usage->ranks[usage->slowest].outside + usage->mean_outside) / 2;
    uint32_t *ranks = nullptr;
    *count = 0;
    for (size_t i = 0; i < summary->scope->rank_count; i++)
        if (usage->ranks[i].outside > bar)
            *POOL_APPEND(summary->pool, ranks, *count) = summary->scope->ranks[i]->rank;
    return say_ranks(summary->pool, ranks, *count);
}

static const char *say_cause(struct summary *summary, struct finding *finding)
{
    const struct scope *scope = summary->scope;
    double *excess = useful_by_function(summary, &summary->usage->slowest, 1), whole = 0;
    if (!excess)
        return nullptr;
    const double *all = useful_of_all(summary);
    for (size_t i = 0; i < scope->profile->function_count; i++) {
        excess[i] -= all[i] / (double)scope->rank_count;
        whole += fmax(excess[i], 0);
    }
    if (whole == 0)
        return "";
    uint32_t cause = (uint32_t)heaviest(excess, scope->profile->function_count);
    return pool_printf(summary->pool, "; %s of its excess is in %s", say_share(excess[cause] / whole).text,
                       say_function(summary, cause, finding));
}

int find_imbalance(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct usage *usage = summary->usage;
    const struct profile_rank *rank = summary->scope->ranks[usage->slowest];
    double most = usage->ranks[usage->slowest].outside, mean = usage->mean_outside;
    double busy = most + to_seconds(rank->activity_time[ACTIVITY_MPI]);
    if (most - mean < LEAST_SAVING * busy ||
        most - mean < usage_noise(usage, fmin(mean, busy - mean), summary->scope->rank_count))
        return 0;
    const char *cause = say_cause(summary, finding);
    if (!cause)
        return -1;
    size_t count;
    const char *heavy = say_heavy_ranks(summary, &count);
    finding->stake = most - mean;
    finding->title =
        pool_printf(pool, "Load imbalance costs %s of the run: %s %s the most work.",
                    say_share_of_run(summary, finding->stake).text, heavy, count == 1 ? "has" : "have");
    finding->evidence =
        pool_printf(pool, "Rank %u on %s works for %s and the mean rank for %s%s.", rank->rank,
                    text_cut(pool, summary->scope->profile->nodes[rank->node].name, LABEL_WIDTH),
                    say_seconds(most).text, say_seconds(mean).text, cause);
    finding->advice = "Divide that work more evenly among the ranks; --view imbalance lists what is uneven.";
    return 1;
}
