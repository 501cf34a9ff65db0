/* A node's ranks came near the job's memory limit. The whole run is at stake. */
#include "report/findings/finder.h"

#define LEAST_SHARE 0.85

int find_memory(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct node_usage *node = summary->fullest_node;
    if (!node || summary->figures.memory_share < LEAST_SHARE)
        return 0;
    finding->stake = summary->usage->elapsed;
    finding->title = pool_printf(pool, "Memory is near its limit: up to %s of it on %s.",
                                 say_share(summary->figures.memory_share).text,
                                 text_cut(pool, node->node->name, LABEL_WIDTH));
    finding->evidence = pool_printf(pool, "The peaks of its %zu rank%s add up to %s of the %s allowed%s.",
                                    node->member_count, plural(node->member_count),
                                    say_bytes(node->memory).text, say_bytes(node->node->memory_limit).text,
                                    node->member_count > 1 ? ", counting shared pages in each" : "");
    finding->advice =
        "Ask for more memory, or put fewer ranks on a node, before a larger input gets the job killed.";
    return 1;
}
