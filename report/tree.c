#include "report/tree.h"

#include <math.h>

#include "report/order.h"
#include "report/view.h"
#include "report/work.h"

struct tree_limits tree_limits_of(const struct scope *scope, struct tree_limits for_people)
{
    const struct query *query = &scope->query;
    bool brief = query->for_people && query->top != SIZE_MAX;
    return (struct tree_limits){
        .roots = scope_top(scope, for_people.roots),
        .depth = query->depth ? query->depth
                 : brief      ? for_people.depth
                              : SIZE_MAX,
        .threshold = query->has_threshold ? query->threshold
                     : brief              ? for_people.threshold
                                          : 0,
    };
}

const struct tally *tree_tally(struct scope *scope, const struct tree *tree, const uint32_t *node_of)
{
    const struct profile *profile = scope->profile;
    uint32_t *parent = POOL_NEW(scope->pool, uint32_t, tree->count);
    uint32_t *vertex = POOL_NEW(scope->pool, uint32_t, profile->point_count);
    for (size_t i = 0; i < tree->count; i++)
        parent[i] = tree->nodes[i].parent;
    for (size_t i = 0; i < profile->point_count; i++)
        vertex[i] = node_of[profile->points[i].context];
    return scope_groups(scope, &(struct grouping){tree->count, tree->count, parent, nullptr, vertex});
}

static const struct tally *tally_of(const struct tree *tree, size_t node)
{
    return &tree->tallies[tree->nodes[node].tally];
}

/* Roots are the children of one more node, after the last. */
static size_t parent_slot(const struct tree *tree, size_t node)
{
    return tree->nodes[node].parent == PROFILE_NONE ? tree->count : tree->nodes[node].parent;
}

bool *tree_hot_path(struct pool *pool, const struct tree *tree)
{
    uint32_t *best = POOL_NEW(pool, uint32_t, tree->count + 1);
    double *weight = POOL_NEW(pool, double, tree->count + 1);
    for (uint32_t i = 0; i < tree->count; i++) {
        size_t parent = parent_slot(tree, i);
        if (tally_of(tree, i)->inclusive.sum > weight[parent]) {
            weight[parent] = tally_of(tree, i)->inclusive.sum;
            best[parent] = i;
        }
    }
    bool *hot = POOL_NEW(pool, bool, tree->count);
    for (size_t at = tree->count; weight[at] > (at == tree->count ? 0 : tally_of(tree, at)->exclusive.sum);) {
        at = best[at];
        hot[at] = true;
    }
    return hot;
}

struct links {
    uint32_t *first_child, *next_sibling; /* PROFILE_NONE ends both */
};

static struct links link_heaviest_first(struct pool *pool, const struct tree *tree, const bool *shown,
                                        bool by_inclusive)
{
    uint32_t *nodes = POOL_NEW(pool, uint32_t, tree->count);
    double *weights = POOL_NEW(pool, double, tree->count);
    size_t count = 0;
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct tally *tally = tally_of(tree, i);
        if ((shown && !shown[i]) || tally->inclusive.sum == 0)
            continue;
        nodes[count] = i;
        weights[count++] = by_inclusive ? tally->inclusive.sum : tally->exclusive.sum;
    }
    struct links links = {POOL_NEW(pool, uint32_t, tree->count + 1), POOL_NEW(pool, uint32_t, tree->count)};
    for (size_t i = 0; i <= tree->count; i++)
        links.first_child[i] = PROFILE_NONE;
    const uint32_t *order = order_by_weight(pool, weights, count);
    while (count-- > 0) {
        uint32_t node = nodes[order[count]], *first = &links.first_child[parent_slot(tree, node)];
        links.next_sibling[node] = *first;
        *first = node;
    }
    return links;
}

static void put_node(struct table *table, const struct scope *scope, const struct tree_node *node)
{
    const struct profile *profile = scope->profile;
    if (node->function == PROFILE_NONE) {
        const char *name = node->module == PROFILE_NONE ? "<no module>" : profile->modules[node->module].name;
        table_text(table, nullptr);
        table_text(table, name);
        table_text(table, nullptr);
        table_number(table, NAN);
        return;
    }
    struct profile_function labelled = profile->functions[node->function], *function = &labelled;
    labelled.name = node->label ?: labelled.name;
    if (node->site == PROFILE_NONE)
        view_put_function(table, profile, function, function->file, function->line);
    else
        view_put_function(table, profile, function, profile->sites[node->site].file,
                          profile->sites[node->site].line);
}

struct table *tree_table(struct scope *scope, const struct tree *tree, const bool *shown,
                         struct tree_style style)
{
    static const struct column columns[] = {
        {"id", UNIT_INDEX}, {"parent", UNIT_INDEX}, {"depth", UNIT_INDEX}, {}};
    struct table *table = table_create(scope->pool, style.name, columns);
    view_add_function_columns(table);
    view_add_tally_columns(table, scope);
    table_add_column(table, "inlined", UNIT_INDEX);
    const bool *hot = style.mark_hot_path ? tree_hot_path(scope->pool, tree) : nullptr;
    if (hot)
        table_add_column(table, "hot", UNIT_INDEX);

    struct links links = link_heaviest_first(scope->pool, tree, shown, style.by_inclusive);
    uint32_t *row_of = POOL_NEW(scope->pool, uint32_t, tree->count), rows = 0, depth = 0;
    for (uint32_t at = links.first_child[tree->count]; at != PROFILE_NONE;) {
        const struct tree_node *node = &tree->nodes[at];
        table_number(table, row_of[at] = rows++);
        table_number(table, depth ? (double)row_of[node->parent] : NAN);
        table_number(table, depth);
        put_node(table, scope, node);
        view_put_tally(table, scope, tally_of(tree, at));
        table_number(table, node->inlined);
        if (hot)
            table_number(table, hot[at]);

        if (links.first_child[at] != PROFILE_NONE) {
            at = links.first_child[at];
            depth++;
            continue;
        }
        for (; depth && links.next_sibling[at] == PROFILE_NONE; depth--)
            at = tree->nodes[at].parent;
        at = links.next_sibling[at];
    }
    view_note_hidden(table, tree->hidden_roots);
    return table;
}
