#include <math.h>

#include "common/analysis.h"
#include "report/keys.h"
#include "report/tree.h"
#include "report/work.h"

#define SEVERAL (PROFILE_NONE - 1)

struct outline {
    struct scope *scope;
    struct tree *tree;
    const struct work *work;
    struct keys paths;
    uint32_t *node; /* for each context, or PROFILE_NONE */
    uint32_t
        *region; /* for each function: the node in which it is a region's body, PROFILE_NONE or SEVERAL */
};

/* For each context, whether it is on a stack that the OpenMP runtime began. */
static bool *in_workers(const struct outline *outline)
{
    const struct profile *profile = outline->scope->profile;
    bool *worker = POOL_NEW(outline->scope->pool, bool, profile->context_count);
    for (size_t i = 0; i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent;
        worker[i] = (outline->work[i].kind == WORK_OPENMP && !outline->work[i].in_program) ||
                    (parent != PROFILE_NONE && worker[parent]);
    }
    return worker;
}

static uint32_t join(struct outline *outline, uint32_t context, uint32_t parent, const char *label)
{
    const struct profile *profile = outline->scope->profile;
    const struct profile_context *own = &profile->contexts[context];
    struct tree *tree = outline->tree;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a parent is a node that exists */
    if (parent != PROFILE_NONE && tree->nodes[parent].function == own->function)
        return parent;
    /* The runtime's line that called a body or a task means nothing to the user, and differs among threads.
     */
    bool has_site = parent != PROFILE_NONE && outline->work[own->parent].kind != WORK_OPENMP;
    uint32_t site = has_site ? own->call_site : PROFILE_NONE;
    /* Functions that call each other: later rounds join the first. */
    for (uint32_t above = parent; above != PROFILE_NONE; above = tree->nodes[above].parent)
        if (tree->nodes[above].function == own->function && tree->nodes[above].site == site &&
            site != PROFILE_NONE && !outline->work[context].in_call)
            return above;
    struct key key = {.text = label, .numbers = {parent, label ? PROFILE_NONE : own->function}};
    if (site != PROFILE_NONE && profile->sites[site].line) {
        key.text = profile->sites[site].file;
        key.numbers[2] = profile->sites[site].line;
    }
    uint32_t node = keys_number(&outline->paths, key);
    if (node == tree->count)
        *POOL_APPEND(outline->scope->pool, tree->nodes, tree->count) = (struct tree_node){
            parent, own->function, function_of(profile, context)->module, site, own->inlined, node, label};
    return node;
}

/* The openmp analysis has put all that workers do in a region beneath it. */
static const char *waiting_label(const struct scope *scope)
{
    return scope->analyses & ANALYSIS_OPENMP ? "<OpenMP waiting between regions>" : "<OpenMP waiting>";
}

static uint32_t place(struct outline *outline, uint32_t context, bool in_worker)
{
    const struct profile_context *own = &outline->scope->profile->contexts[context];
    const struct work *work = &outline->work[context];
    uint32_t above = own->parent == PROFILE_NONE ? PROFILE_NONE : outline->node[own->parent];
    if (work->charged != context && above != PROFILE_NONE)
        return above;
    if (in_worker && !work->in_program)
        return join(outline, context, PROFILE_NONE, waiting_label(outline->scope));
    /* Such as std::thread's way to the function that it runs. */
    if (!work->in_program && work->kind == WORK_COMPUTE && outline->scope->exclusive[context] == 0)
        return above;
    if (own->parent == PROFILE_NONE || outline->work[own->parent].kind != WORK_OPENMP)
        return join(outline, context, above, nullptr);

    uint32_t *region = &outline->region[own->function];
    if (in_worker && !outline->work[own->parent].in_program)
        return *region < SEVERAL ? *region : join(outline, context, PROFILE_NONE, nullptr);
    uint32_t node = join(outline, context, above, nullptr);
    if (!in_worker)
        *region = *region == PROFILE_NONE || *region == node ? node : SEVERAL;
    return node;
}

/* Sums are exact. A node has the spread of one of its contexts when that holds all of its amount, and
 * otherwise none. */
static const struct tally *ready_made_tallies(const struct outline *outline)
{
    struct scope *scope = outline->scope;
    const struct tree *tree = outline->tree;
    const struct tally *contexts = scope_contexts(scope);
    if (!contexts)
        return nullptr;
    struct tally *tallies = POOL_NEW(scope->pool, struct tally, tree->count);
    for (size_t i = 0; i < scope->profile->context_count; i++)
        if (outline->node[i] != PROFILE_NONE)
            tallies[outline->node[i]].exclusive.sum += contexts[i].exclusive.sum;
    for (size_t i = tree->count; i-- > 0;) {
        tallies[i].exclusive.mean = tallies[i].inclusive.mean = NAN;
        tallies[i].inclusive.sum += tallies[i].exclusive.sum;
        if (tree->nodes[i].parent != PROFILE_NONE)
            tallies[tree->nodes[i].parent].inclusive.sum += tallies[i].inclusive.sum;
    }
    for (size_t i = 0; i < scope->profile->context_count; i++) {
        struct statistic *own =
            outline->node[i] == PROFILE_NONE ? nullptr : &tallies[outline->node[i]].inclusive;
        if (own && fabs(own->sum - contexts[i].inclusive.sum) <= 1e-12 * own->sum)
            *own = contexts[i].inclusive;
    }
    return tallies;
}

int tree_outline(struct scope *scope, struct tree *tree)
{
    const struct profile *profile = scope->profile;
    *tree = (struct tree){};
    struct outline outline = {.scope = scope,
                              .tree = tree,
                              .work = work_of_contexts(scope->pool, profile),
                              .paths.pool = scope->pool,
                              .node = POOL_NEW(scope->pool, uint32_t, profile->context_count),
                              .region = POOL_NEW(scope->pool, uint32_t, profile->function_count)};
    for (size_t i = 0; i < profile->function_count; i++)
        outline.region[i] = PROFILE_NONE;
    for (size_t i = 0; i < profile->context_count; i++)
        outline.node[i] = PROFILE_NONE;
    const bool *skipped = tree_start_frames(scope), *worker = in_workers(&outline);
    /* Workers come second, when the regions that they can join are known. */
    for (int workers = 0; workers < 2; workers++)
        for (uint32_t i = 0; i < profile->context_count; i++)
            if (worker[i] == workers && scope->inclusive[i] > 0 && (!skipped[i] || worker[i]))
                outline.node[i] = place(&outline, i, workers);
    tree->tallies =
        scope_pass_is_slow(scope) ? ready_made_tallies(&outline) : tree_tally(scope, tree, outline.node);
    return tree->tallies ? 0 : -1;
}
