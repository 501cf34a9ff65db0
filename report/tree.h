/* Call trees: from the roots down to the callees, and from each function up through its callers. */
#pragma once

#include "report/scope.h"

struct tree_node {
    uint32_t parent;   /* an earlier node, or PROFILE_NONE */
    uint32_t function; /* PROFILE_NONE in a node that stands for a module */
    uint32_t module;   /* or PROFILE_NONE */
    uint32_t site;     /* of the call between this node's function and its parent's, or PROFILE_NONE */
    bool inlined;      /* that call was */
    uint32_t tally;    /* its row of tree.tallies */
    const char *label; /* in place of the function's name, or nullptr */
};

struct tree {
    struct tree_node *nodes;
    size_t count;
    const struct tally *tallies;
    size_t hidden_roots; /* that were left out */
};

/* Both heed the scope's filters. Top-down, nodes are in no useful order and none is left out for being
 * small. */
int tree_top_down(struct scope *scope, struct tree *tree);

/* The top-down tree as its author thinks of it; it heeds no --module or --function. Library calls are leaves;
 * a function's calls of itself, and calls that differ in no source line, are merged; and OpenMP's workers
 * join the call that started their region, where only one can have. In a large job some spreads are absent,
 * with a mean of NAN. */
int tree_outline(struct scope *scope, struct tree *tree);

/* For each context, whether it is one of the frames that every stack begins with, and has no amount. */
bool *tree_start_frames(struct scope *scope);

/* What is spent in a context itself counts for the node that `node_of` gives it, and for all above that. */
const struct tally *tree_tally(struct scope *scope, const struct tree *tree, const uint32_t *node_of);

struct tree_limits {
    size_t roots, depth; /* SIZE_MAX for all */
    double threshold;    /* the least share of the total that a node below the roots must have */
};

/* A node's amounts are those of its function at the top of the tree, when called through the node's path.
 * With `by_module` the roots are modules, and those functions are their children. */
int tree_bottom_up(struct scope *scope, const struct tree_limits *limits, bool by_module, struct tree *tree);

/* The query's limits, given the view's defaults for people. */
struct tree_limits tree_limits_of(const struct scope *scope, struct tree_limits for_people);

struct tree_style {
    const char *name;
    bool by_inclusive; /* the order of siblings */
    bool mark_hot_path;
};

/* The nodes that have `shown` set (all, if it is nullptr) and whose parents are shown, depth first with the
 * heaviest first. */
struct table *tree_table(struct scope *scope, const struct tree *tree, const bool *shown,
                         struct tree_style style);

/* For each node, whether it is on the hot path: from the heaviest root, to the heaviest child for as long as
 * that outweighs the node's own amount. */
bool *tree_hot_path(struct pool *pool, const struct tree *tree);
