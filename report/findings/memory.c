/* A node's ranks came near the job's memory limit. The whole run is at stake. */
#include "common/analysis.h"
#include "report/analyses/memory/holders.h"
#include "report/findings/finder.h"

#define LEAST_SHARE 0.85
/* With less of the resident size, the heap is not where to look. */
#define LEAST_HEAP_SHARE 0.25

/* A sentence on what holds a node's memory, if the memory analysis knows; otherwise "". nullptr on failure.
 */
static const char *say_what_holds(struct summary *summary, const struct node_usage *node,
                                  struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct holders *holders =
        holders_of_ranks(summary->scope, summary->hotspots->work, node->members, node->member_count);
    if (!holders || holders->is_partial)
        return holders ? "" : nullptr;
    const struct holder *first = holder_with_most(holders, AT_PEAK, nullptr);
    const struct holder *second = holder_with_most(holders, AT_PEAK, first);
    double heap = holders->totals[AT_PEAK];
    if (!first || heap < LEAST_HEAP_SHARE * node->memory)
        return pool_printf(pool, " Only %s is heap; the rest is static arrays, stacks or mappings.",
                           say_bytes(heap).text);
    const char *text =
        pool_printf(pool, " Of %s of heap, %s holds %s", say_bytes(heap).text,
                    say_holder(summary, first, finding), say_bytes(first->amounts[AT_PEAK]).text);
    if (!second || second->amounts[AT_PEAK] < 0.1 * heap)
        return pool_printf(pool, "%s.", text);
    return pool_printf(pool, "%s, and %s %s.", text, say_holder(summary, second, finding),
                       say_bytes(second->amounts[AT_PEAK]).text);
}

int find_memory(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct node_usage *node = summary->fullest_node;
    if (!node || summary->figures.memory_share < LEAST_SHARE)
        return 0;
    bool knows_heap = summary->scope->analyses & ANALYSIS_MEMORY;
    const char *holders = knows_heap ? say_what_holds(summary, node, finding) : "";
    if (!holders)
        return -1;
    finding->stake = summary->usage->elapsed;
    finding->title = pool_printf(pool, "Memory is near its limit: up to %s of it on %s.",
                                 say_share(summary->figures.memory_share).text,
                                 text_cut(pool, node->node->name, LABEL_WIDTH));
    finding->evidence = pool_printf(pool, "The peaks of its %zu rank%s add up to %s of the %s allowed%s.%s",
                                    node->member_count, plural(node->member_count),
                                    say_bytes(node->memory).text, say_bytes(node->node->memory_limit).text,
                                    node->member_count > 1 ? ", counting shared pages in each" : "", holders);
    finding->advice = pool_printf(
        pool,
        "Ask for more memory, or put fewer ranks on a node, before a larger input gets the job killed; %s.",
        knows_heap ? "--view memory lists what holds it" : "the profile 'memory' shows what holds it");
    return 1;
}
