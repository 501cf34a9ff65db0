/* All the ranks of one node take longer, alike and in every hot function, while the other ranks agree. Uneven
 * work seldom follows the nodes so neatly. */
#include <math.h>

#include "report/findings/finder.h"
#include "report/order.h"

#define LEAST_RATIO 1.15
#define HOT_SHARE 0.15

static double mean_outside(const struct usage *usage, const struct node_usage *node, double *spread)
{
    double sum = 0, least = INFINITY, most = 0;
    for (size_t i = 0; i < node->member_count; i++) {
        double outside = usage->ranks[node->members[i]].outside;
        sum += outside;
        least = fmin(least, outside);
        most = fmax(most, outside);
    }
    *spread = most - least;
    return sum / (double)node->member_count;
}

/* The median of the other nodes' ranks, and in `spread` the range of the middle four fifths of them. */
static double typical_elsewhere(const struct summary *summary, const struct node_usage *node, double *spread)
{
    double *times = POOL_NEW(summary->pool, double, summary->scope->rank_count);
    size_t count = 0;
    for (size_t i = 0; i < summary->scope->rank_count; i++)
        if (&summary->scope->profile->nodes[summary->scope->ranks[i]->node] != node->node)
            times[count++] = summary->usage->ranks[i].outside;
    const uint32_t *order = order_by_weight(summary->pool, times, count);
    *spread = times[order[count / 10]] - times[order[count - 1 - count / 10]];
    return (times[order[(count - 1) / 2]] + times[order[count / 2]]) / 2;
}

static int is_slower_throughout(const struct summary *summary, const struct node_usage *node, double ratio)
{
    const double *here = useful_by_function(summary, node->members, node->member_count);
    if (!here)
        return -1;
    const double *all = useful_of_all(summary);
    double others = (double)(summary->scope->rank_count - node->member_count);
    for (size_t i = 0; i < summary->scope->profile->function_count; i++) {
        double elsewhere = all[i] - here[i];
        if (elsewhere > HOT_SHARE * (summary->usage->useful - node->useful) &&
            here[i] / (double)node->member_count < (1 + (ratio - 1) / 3) * elsewhere / others)
            return 0;
    }
    return 1;
}

int find_slow_node(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct usage *usage = summary->usage;
    if (usage->node_count < 2)
        return 0;
    double spread_here, spread_elsewhere, *means = POOL_NEW(pool, double, usage->node_count);
    for (size_t i = 0; i < usage->node_count; i++)
        means[i] = mean_outside(usage, &usage->nodes[i], &spread_here);
    const struct node_usage *node = &usage->nodes[heaviest(means, usage->node_count)];
    double mean = mean_outside(usage, node, &spread_here);
    if ((node->member_count < 2 && usage->node_count < 4) || mean < sqrt(LEAST_RATIO) * usage->mean_outside)
        return 0;
    double typical = typical_elsewhere(summary, node, &spread_elsewhere), gap = mean - typical;
    if (mean < LEAST_RATIO * typical || typical == 0 || fmax(spread_here, spread_elsewhere) > gap / 3 ||
        gap < usage_noise(usage, typical / (double)node->member_count, usage->node_count))
        return 0;
    int throughout = is_slower_throughout(summary, node, mean / typical);
    if (throughout <= 0)
        return throughout;

    const char *host = text_cut(pool, node->node->name, LABEL_WIDTH);
    finding->stake = gap;
    finding->title = pool_printf(pool, "Node %s is slow or has more work, which costs %s of the run.", host,
                                 say_share_of_run(summary, gap).text);
    finding->evidence =
        pool_printf(pool,
                    "All its ranks work for about %s and those elsewhere for %s, and every hot "
                    "function takes longer there.",
                    say_seconds(mean).text, say_seconds(typical).text);
    finding->advice =
        pool_printf(pool,
                    "Run again without %s. If the delay goes, tell the administrators; if it stays "
                    "with these ranks, they have more work.",
                    host);
    return 1;
}
