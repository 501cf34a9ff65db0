#include "report/filters.h"
#include "report/keys.h"
#include "report/tree.h"
#include "report/work.h"

static struct tree_node node_of(const struct profile *profile, uint32_t context, uint32_t parent,
                                uint32_t tally)
{
    const struct profile_context *own = &profile->contexts[context];
    return (struct tree_node){parent,         own->function, profile->functions[own->function].module,
                              own->call_site, own->inlined,  tally,
                              nullptr};
}

/* Every stack begins in the C library, which tells people nothing: such frames go while they have no amount
 * of their own, and so do the nameless ones that stand in for them in a stripped library. */
bool *tree_start_frames(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    bool *skipped = POOL_NEW(scope->pool, bool, profile->context_count);
    for (uint32_t i = 0; scope->query.for_people && i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent;
        if ((parent != PROFILE_NONE && !skipped[parent]) || scope->exclusive[i] > 0)
            continue;
        skipped[i] = is_start_context(profile, i);
    }
    return skipped;
}

static int whole_tree(struct scope *scope, struct tree *tree)
{
    const struct profile *profile = scope->profile;
    const bool *skipped = tree_start_frames(scope);
    uint32_t *node = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    tree->nodes = POOL_NEW(scope->pool, struct tree_node, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent, above = parent == PROFILE_NONE ? parent : node[parent];
        node[i] = PROFILE_NONE;
        if (skipped[i] || scope->inclusive[i] == 0)
            continue;
        node[i] = (uint32_t)tree->count++;
        tree->nodes[node[i]] = node_of(profile, i, above, i);
        if (above == PROFILE_NONE)
            tree->nodes[node[i]].site = PROFILE_NONE;
    }
    tree->tallies = scope_contexts(scope);
    return tree->tallies ? 0 : -1;
}

static bool *shown_modules(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    bool *shown = POOL_NEW(scope->pool, bool, profile->module_count);
    for (size_t i = 0; scope->query.module && i < profile->module_count; i++)
        shown[i] = filter_matches_module(scope->query.module, &profile->modules[i]);
    return shown;
}

/* Wanted functions are the roots. Beneath them, frames of other modules are passed over, and paths that have
 * thereby become equal are merged. */
static int filtered_tree(struct scope *scope, struct tree *tree)
{
    const struct profile *profile = scope->profile;
    const bool *modules = shown_modules(scope);
    uint32_t *group = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    uint32_t *nearest = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    struct keys paths = {.pool = scope->pool};
    for (uint32_t i = 0; i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent,
                 above = parent == PROFILE_NONE ? parent : nearest[parent];
        struct tree_node node = node_of(profile, i, above, (uint32_t)tree->count);
        bool in_module = !scope->query.module || (node.module != PROFILE_NONE && modules[node.module]);
        group[i] = PROFILE_NONE;
        nearest[i] = above;
        if (scope->inclusive[i] == 0 || !(above == PROFILE_NONE ? scope->wanted[node.function] : in_module))
            continue;
        if (above == PROFILE_NONE) {
            node.site = PROFILE_NONE;
            node.inlined = false;
        }
        group[i] = nearest[i] =
            keys_number(&paths, (struct key){.numbers = {above, node.function, node.site}});
        if (group[i] == tree->count)
            *POOL_APPEND(scope->pool, tree->nodes, tree->count) = node;
    }
    struct grouping grouping = scope_context_forest(scope);
    grouping.group = group;
    grouping.group_count = tree->count;
    tree->tallies = scope_groups(scope, &grouping);
    return tree->tallies ? 0 : -1;
}

int tree_top_down(struct scope *scope, struct tree *tree)
{
    *tree = (struct tree){};
    return scope->query.module || scope->query.function ? filtered_tree(scope, tree)
                                                        : whole_tree(scope, tree);
}
