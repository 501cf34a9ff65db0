#include "report/analyses/memory/memory.h"

#include "report/analyses/memory/holders.h"

#define LINE_LABEL_WIDTH 28

const char *say_measured_ranks(const struct scope *scope)
{
    const char *program = text_basename(scope->step->program);
    const char *step =
        scope->profile->step_count > 1 ? pool_printf(scope->pool, ", step %s", scope->step->name) : "";
    if (scope->rank_count == 1)
        return pool_printf(scope->pool, "rank %u of %s%s", scope->ranks[0]->rank, program, step);
    return pool_printf(scope->pool, "%s ranks of %s%s", say_count(scope->rank_count).text, program, step);
}

/* Of the rank that the summary's line on memory names, so that no other need be read. */
static int line(const struct summary *summary, const char **text)
{
    struct scope *scope = summary->scope;
    size_t largest = scope_index_of(scope, summary->largest_rank);
    const struct holders *holders = holders_of_ranks(scope, summary->hotspots->work, &largest, 1);
    if (!holders)
        return -1;
    const struct holder *top = holder_with_most(holders, AT_PEAK, nullptr);
    const char *whose =
        scope->rank_count > 1 ? pool_printf(summary->pool, " in rank %u", summary->largest_rank->rank) : "";
    if (holders->is_partial)
        *text = pool_printf(summary->pool, "not measured%s: its allocator could not be watched", whose);
    else if (top)
        *text = pool_printf(summary->pool, "peak %s%s, %s from %s; %s allocated, %s never freed",
                            say_bytes(holders->totals[AT_PEAK]).text, whose,
                            say_share(top->amounts[AT_PEAK] / holders->totals[AT_PEAK]).text,
                            holder_label(summary->pool, scope->profile, top, LINE_LABEL_WIDTH),
                            say_bytes(holders->totals[ALLOCATED]).text,
                            say_bytes(holders->totals[NEVER_FREED]).text);
    return 0;
}

const struct analysis_report memory_report = {
    .title = "Heap",
    .analysis = ANALYSIS_MEMORY,
    .line = line,
    .views = (const struct view *const[]){&memory_view, &resident_view, nullptr},
    .finders = (const struct finder_row[]){{"memory_leak", find_memory_leak, 0},
                                           {"allocation_churn", find_allocation_churn, NEEDS_SAMPLES},
                                           {}},
};
