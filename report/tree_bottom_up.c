/* Each context climbs from its own function through its callers, one level in each round, joining the node
 * for the path so far. A node that is too small ends the climb, so a pruned tree costs little. */
#include <math.h>

#include "report/keys.h"
#include "report/order.h"
#include "report/tree.h"
#include "report/work.h"

/* Over all contexts: the tables of a larger tree take gigabytes. */
#define STEPS_MAX 4000000

struct climber {
    uint32_t context;
    uint32_t frame; /* the context that its node stands for */
};

struct climb {
    struct scope *scope;
    struct tree *tree;
    struct climber *climbers;
    size_t climber_count, steps;
    uint32_t *node_of; /* for each context: the deepest node that it has joined, or PROFILE_NONE */
};

enum level { LEVEL_MODULE, LEVEL_FUNCTION, LEVEL_CALLER };

/* Returns false at the root. */
static bool next_node(const struct climb *climb, enum level level, struct climber *climber,
                      struct tree_node *node)
{
    const struct profile *profile = climb->scope->profile;
    *node = (struct tree_node){.parent = climb->node_of[climber->context], .site = PROFILE_NONE};
    if (level == LEVEL_CALLER) {
        const struct profile_context *callee = &profile->contexts[climber->frame];
        if (callee->parent == PROFILE_NONE ||
            (climb->scope->query.for_people && is_start_frame(profile, function_of(profile, callee->parent))))
            return false;
        node->site = callee->call_site;
        node->inlined = callee->inlined;
        climber->frame = callee->parent;
    }
    node->function = level == LEVEL_MODULE ? PROFILE_NONE : profile->contexts[climber->frame].function;
    node->module = function_of(profile, climber->frame)->module;
    return true;
}

struct candidates {
    struct tree_node *nodes;
    double *weights;
    size_t count;
    uint32_t *of_climber; /* PROFILE_NONE for one that is at the root */
};

static struct candidates propose(struct climb *climb, struct pool *pool, enum level level)
{
    const struct scope *scope = climb->scope;
    struct candidates next = {.weights = POOL_NEW(pool, double, climb->climber_count),
                              .of_climber = POOL_NEW(pool, uint32_t, climb->climber_count)};
    struct keys keys = {.pool = pool};
    for (size_t i = 0; i < climb->climber_count; i++) {
        struct tree_node node;
        next.of_climber[i] = PROFILE_NONE;
        if (!next_node(climb, level, &climb->climbers[i], &node))
            continue;
        uint32_t identity = level == LEVEL_MODULE ? node.module : node.function;
        next.of_climber[i] = keys_number(&keys, (struct key){.numbers = {node.parent, identity, node.site}});
        if (next.of_climber[i] == next.count)
            *POOL_APPEND(pool, next.nodes, next.count) = node;
        const double *amounts = scope->query.inclusive ? scope->inclusive : scope->exclusive;
        next.weights[next.of_climber[i]] += amounts[climb->climbers[i].context];
    }
    return next;
}

static void climb_one_level(struct climb *climb, enum level level, size_t most, double least)
{
    struct pool *pool = pool_create();
    struct tree *tree = climb->tree;
    struct candidates next = propose(climb, pool, level);
    const uint32_t *order = most != SIZE_MAX ? order_by_weight(pool, next.weights, next.count) : nullptr;
    uint32_t *joined = POOL_NEW(pool, uint32_t, next.count);
    for (size_t i = 0; i < next.count; i++) {
        size_t candidate = order ? order[i] : i;
        joined[candidate] = PROFILE_NONE;
        /* A screenful is not filled up with roots that have nothing of their own. */
        bool hidden = i >= most || (i && most != SIZE_MAX && next.weights[candidate] == 0);
        tree->hidden_roots += hidden;
        if (hidden || next.weights[candidate] < least)
            continue;
        joined[candidate] = next.nodes[candidate].tally = (uint32_t)tree->count;
        *POOL_APPEND(climb->scope->pool, tree->nodes, tree->count) = next.nodes[candidate];
    }
    size_t kept = 0;
    for (size_t i = 0; i < climb->climber_count; i++) {
        if (next.of_climber[i] == PROFILE_NONE || joined[next.of_climber[i]] == PROFILE_NONE)
            continue;
        climb->node_of[climb->climbers[i].context] = joined[next.of_climber[i]];
        climb->climbers[kept++] = climb->climbers[i];
    }
    climb->climber_count = kept;
    climb->steps += kept;
    pool_free(pool);
}

/* What is spent anywhere under a context counts for its node and all above that. In this forest a context is
 * a chain with a vertex for each of them, so that recursion is counted once. */
static const struct tally *tally_beneath(const struct climb *climb)
{
    struct scope *scope = climb->scope;
    const struct profile *profile = scope->profile;
    uint32_t *parent = POOL_NEW(scope->pool, uint32_t, climb->steps);
    uint32_t *group = POOL_NEW(scope->pool, uint32_t, climb->steps);
    uint32_t *last = POOL_NEW(scope->pool, uint32_t, profile->context_count), count = 0;
    for (size_t i = 0; i < profile->context_count; i++) {
        uint32_t above = profile->contexts[i].parent;
        last[i] = above == PROFILE_NONE ? above : last[above];
        for (uint32_t node = climb->node_of[i]; node != PROFILE_NONE;
             /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): node_of names only nodes that exist */
             node = climb->tree->nodes[node].parent) {
            parent[count] = last[i];
            group[count] = node;
            last[i] = count++;
        }
    }
    uint32_t *vertex = POOL_NEW(scope->pool, uint32_t, profile->point_count);
    for (size_t i = 0; i < profile->point_count; i++)
        vertex[i] = last[profile->points[i].context];
    return scope_groups(scope, &(struct grouping){count, climb->tree->count, parent, group, vertex});
}

static int tally_tree(const struct climb *climb)
{
    const struct tally *own = tree_tally(climb->scope, climb->tree, climb->node_of);
    const struct tally *beneath = own ? tally_beneath(climb) : nullptr;
    if (!beneath)
        return -1;
    struct tally *tallies = POOL_NEW(climb->scope->pool, struct tally, climb->tree->count);
    const struct profile_rank *first = climb->scope->ranks[0];
    const struct statistic nothing = {.cv = NAN, .min_rank = first->rank, .max_rank = first->rank};
    for (size_t i = 0; i < climb->tree->count; i++)
        tallies[i] =
            (struct tally){own[i].inclusive.sum > 0 ? own[i].inclusive : nothing, beneath[i].inclusive};
    climb->tree->tallies = tallies;
    return 0;
}

int tree_bottom_up(struct scope *scope, const struct tree_limits *limits, bool by_module, struct tree *tree)
{
    const struct profile *profile = scope->profile;
    *tree = (struct tree){};
    struct climb climb = {.scope = scope,
                          .tree = tree,
                          .climbers = POOL_NEW(scope->pool, struct climber, profile->context_count),
                          .node_of = POOL_NEW(scope->pool, uint32_t, profile->context_count)};
    for (uint32_t i = 0; i < profile->context_count; i++) {
        climb.node_of[i] = PROFILE_NONE;
        if (scope->inclusive[i] > 0 && scope->wanted[profile->contexts[i].function])
            climb.climbers[climb.climber_count++] = (struct climber){i, i};
    }
    enum level level = by_module ? LEVEL_MODULE : LEVEL_FUNCTION;
    for (size_t depth = 0; depth < limits->depth && climb.climber_count; depth++) {
        climb_one_level(&climb, level, depth ? SIZE_MAX : limits->roots,
                        depth ? limits->threshold * scope->total : 0);
        level = level == LEVEL_MODULE ? LEVEL_FUNCTION : LEVEL_CALLER;
        if (climb.steps > STEPS_MAX && depth > 1)
            return error_set(scope->error,
                             "the whole tree of callers has over %s frames; narrow it with "
                             "--threshold, --depth, --top or --function",
                             say_count(STEPS_MAX).text);
    }
    return tally_tree(&climb);
}
