/* Memory that was never freed, from call paths that took more and more of it to the end. What a program takes
 * once and keeps is no leak. */
#include <math.h>

#include "report/analyses/memory/holders.h"
#include "report/analyses/memory/memory.h"

/* A shorter run may be all start-up. */
#define LEAST_SECONDS 2
#define LEAST_BYTES (16 << 20)
#define LEAST_SHARE 0.05

/* The rank with the most beneath any one function, which is ready-made. */
static int find_worst_rank(struct scope *growing, size_t *worst)
{
    const struct tally *tallies = scope_functions(growing);
    if (!tallies)
        return -1;
    const struct statistic *most = &(struct statistic){};
    for (size_t i = 0; i < growing->profile->function_count; i++)
        if (tallies[i].inclusive.sum > 0 && tallies[i].inclusive.max > most->max)
            most = &tallies[i].inclusive;
    for (*worst = 0; *worst + 1 < growing->rank_count && growing->ranks[*worst]->rank != most->max_rank;)
        ++*worst;
    return 0;
}

static const char *say_leakers(const struct summary *summary, const struct holders *holders,
                               struct finding *finding)
{
    const struct holder *first = holder_with_most(holders, GROWING, nullptr);
    const struct holder *second = holder_with_most(holders, GROWING, first);
    double whole = holders->totals[GROWING];
    const char *text =
        pool_printf(summary->pool, "%s of it is from %s", say_share(first->amounts[GROWING] / whole).text,
                    say_holder(summary, first, finding));
    if (!second || second->amounts[GROWING] < 0.1 * whole)
        return text;
    return pool_printf(summary->pool, "%s, and %s from %s", text,
                       say_share(second->amounts[GROWING] / whole).text,
                       say_holder(summary, second, finding));
}

int find_memory_leak(struct summary *summary, struct finding *finding)
{
    struct scope *scope = summary->scope;
    uint32_t metric = measure_metric(scope->profile, GROWING);
    if (metric == PROFILE_NONE)
        return 0;
    struct scope *growing = scope_in_metric(scope, metric);
    if (!growing)
        return -1;
    if (growing->total < LEAST_BYTES)
        return 0;
    size_t worst;
    const struct holders *holders = find_worst_rank(growing, &worst) < 0
                                        ? nullptr
                                        : holders_of_ranks(scope, summary->hotspots->work, &worst, 1);
    if (!holders)
        return -1;
    const struct profile_rank *rank = scope->ranks[worst];
    double bytes = holders->totals[GROWING], life = span_seconds(rank->start, rank->end);
    if (life < LEAST_SECONDS || bytes < fmax(LEAST_BYTES, LEAST_SHARE * holders->totals[AT_PEAK]))
        return 0;

    finding->title =
        pool_printf(summary->pool, "Memory leaks: %s heap grows by %s a minute, and is not freed.",
                    scope->rank_count > 1 ? pool_printf(summary->pool, "rank %u's", rank->rank) : "the",
                    say_bytes(bytes / life * 60).text);
    finding->evidence =
        pool_printf(summary->pool, "%s had built up in %s and was still growing; %s.", say_bytes(bytes).text,
                    say_seconds(life).text, say_leakers(summary, holders, finding));
    finding->advice = "Free those blocks, or bound what keeps them; --view bottom-up --metric memory_growing "
                      "shows their callers.";
    return 1;
}
