/* The call tree from its roots, with the hot path marked. */
#include "report/order.h"
#include "report/tree.h"
#include "report/view.h"

static const struct tree_limits screenful = {.roots = 60, .depth = SIZE_MAX, .threshold = 0.01};

/* Any option that shapes the tree asks for the frames as they were measured. */
static bool wants_outline(const struct scope *scope)
{
    const struct query *query = &scope->query;
    return query->for_people && !query->module && !query->function && !query->has_threshold && !query->top;
}

/* The heaviest nodes. A parent weighs as much as any child and comes before it, so they form a tree. */
static bool *choose_rows(struct scope *scope, const struct tree *tree, const struct tree_limits *limits,
                         size_t *hidden)
{

    uint32_t *depth = POOL_NEW(scope->pool, uint32_t, tree->count), *nodes = nullptr;
    double *weights = POOL_NEW(scope->pool, double, tree->count);
    size_t count = 0;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct tree_node *node = &tree->nodes[i];
        depth[i] = node->parent == PROFILE_NONE ? 0 : depth[node->parent] + 1;
        weights[count] = tree->tallies[node->tally].inclusive.sum * scope->scale;
        if (depth[i] < limits->depth && weights[count] >= limits->threshold * scope->total)
            *POOL_APPEND(scope->pool, nodes, count) = i;
    }
    bool *shown = POOL_NEW(scope->pool, bool, tree->count);
    const uint32_t *order = order_by_weight(scope->pool, weights, count);
    *hidden = tree->count;
    for (size_t i = 0; i < count && i < limits->roots; i++, --*hidden)
        shown[nodes[order[i]]] = true;
    return shown;
}

static struct table *build(struct scope *scope)
{
    static const struct field before[] = {
        {"inclusive", "Total", LOOK_PLAIN, 0}, {"inclusive_share", "%", LOOK_PLAIN, 0}, {}};
    static const struct field after[] = {{"exclusive_share", "Self %", LOOK_PLAIN, 1},
                                         {"function", "  Function (* hot path)", LOOK_TREE, 0},
                                         {"file", "Where", LOOK_PLACE, 3},
                                         {}};
    struct tree tree;
    if ((wants_outline(scope) ? tree_outline : tree_top_down)(scope, &tree) < 0)
        return nullptr;
    struct tree_limits limits = tree_limits_of(scope, screenful);
    if ((scope->query.top || scope->query.function || scope->query.module) && !scope->query.has_threshold)
        limits.threshold = 0;
    size_t hidden;
    const bool *shown = choose_rows(scope, &tree, &limits, &hidden);
    struct table *table = tree_table(scope, &tree, shown, (struct tree_style){"top-down", true, true});
    view_note_hidden(table, hidden);
    view_lay_out(table, scope, before, "inclusive", after);
    view_title(table, scope, "Top-down");
    return table;
}

const struct view top_down_view = {"top-down", TAKES_ALL | IS_TREE, build};
