#include "report/scope.h"

#include <stdlib.h>
#include <string.h>

#include "common/analysis.h"
#include "common/nearest.h"
#include "common/rankset.h"
#include "report/choice.h"
#include "report/filters.h"
#include "report/metric.h"

#define QUICK_PASS_VALUES 250000

/* Where pauses left next to nothing of any step, the program is still in the one that used the most. */
#define LEAST_MEASURED_NS 50000000

static uint32_t busiest_with_pauses(const struct profile *profile, uint32_t best)
{
    double most = 0;
    for (uint32_t i = 0; i < profile->step_count; i++) {
        const struct profile_step *step = &profile->steps[i];
        double cpu_time = (double)step->cpu_time;
        for (uint32_t rank = 0; rank < step->rank_count; rank++)
            cpu_time += (double)profile->ranks[step->first_rank + rank].paused_cpu_time;
        if (cpu_time > most) {
            most = cpu_time;
            best = i;
        }
    }
    return best;
}

uint32_t main_step(const struct profile *profile)
{
    uint32_t best = PROFILE_NONE;
    for (uint32_t i = 0; i < profile->step_count; i++)
        if (profile->steps[i].rank_count &&
            (best == PROFILE_NONE || profile->steps[i].cpu_time > profile->steps[best].cpu_time))
            best = i;
    bool is_slight = best != PROFILE_NONE && profile->steps[best].cpu_time < LEAST_MEASURED_NS;
    return is_slight ? busiest_with_pauses(profile, best) : best;
}

/* Slurm users write "4711.0" for step 0 of job 4711. */
static const char *without_job_id(const struct profile *profile, const char *step)
{
    size_t length = strlen(profile->job.id);
    return length && !strncmp(step, profile->job.id, length) && step[length] == '.' ? step + length + 1
                                                                                    : step;
}

/* nullptr on failure. */
static const struct profile_step *choose_step(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    int step = (int32_t)main_step(profile);
    if (step < 0) {
        error_set(scope->error, "nothing was measured; the summary says what is known");
    } else if (scope->query.step) {
        const char **names = POOL_NEW(scope->pool, const char *, profile->step_count);
        for (size_t i = 0; i < profile->step_count; i++)
            names[i] = profile->steps[i].name;
        step = choose("step", without_job_id(profile, scope->query.step), names, profile->step_count,
                      scope->error);
    }
    if (step < 0)
        return nullptr;
    scope->selection.step = (uint32_t)step;
    if (profile->steps[step].rank_count)
        return &profile->steps[step];
    error_set(scope->error, "nothing was measured in step %s", profile->steps[step].name);
    return nullptr;
}

static void set_metric(struct scope *scope, uint32_t metric)
{
    scope->selection.metric = metric;
    scope->unit = unit_named(scope->profile->metrics[metric].unit);
    scope->scale = scope->unit == UNIT_SECONDS ? to_seconds(1) : 1;
}

static int choose_metric(struct scope *scope)
{
    int chosen = scope->query.metric ? metric_choose(scope, scope->query.metric) : METRIC_CPU_TIME;
    if (chosen < 0)
        return -1;
    set_metric(scope, (uint32_t)chosen);
    return 0;
}

static int choose_nodes(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    if (!scope->query.nodes)
        return 0;
    bool *flags = POOL_NEW(scope->pool, bool, profile->node_count), any = false;
    for (size_t i = 0; i < profile->node_count; i++)
        any |= flags[i] = filter_matches_host(scope->query.nodes, profile->nodes[i].name);
    scope->selection.nodes = flags;
    return any ? 0
               : error_set(scope->error, "no node matches '%s'; --view nodes lists them", scope->query.nodes);
}

static int refuse_ranks(struct scope *scope)
{
    const struct profile_step *step = scope->step;
    uint32_t *numbers = POOL_NEW(scope->pool, uint32_t, step->rank_count);
    for (uint32_t i = 0; i < step->rank_count; i++)
        numbers[i] = scope->profile->ranks[step->first_rank + i].rank;
    char measured[120];
    rankset_format(measured, sizeof measured, numbers, step->rank_count);
    return error_set(scope->error, "no measured rank of step %s is selected; it has rank%s %s", step->name,
                     plural(step->rank_count), measured);
}

static int choose_ranks(struct scope *scope)
{
    const struct query *query = &scope->query;
    if (query->ranks && rankset_check(query->ranks, scope->error) < 0)
        return error_prefix(scope->error, "--rank");
    if (query->threads && rankset_check(query->threads, scope->error) < 0)
        return error_prefix(scope->error, "--thread");
    scope->selection.ranks = query->ranks;
    scope->selection.threads = query->threads;
    scope->selection.over_threads = query->over_threads;

    const struct profile_rank *rank = &scope->profile->ranks[scope->step->first_rank];
    scope->ranks = POOL_NEW(scope->pool, const struct profile_rank *, scope->step->rank_count);
    for (uint32_t i = 0; i < scope->step->rank_count; i++)
        if (selection_has_rank(&scope->selection, &rank[i]))
            scope->ranks[scope->rank_count++] = &rank[i];
    for (size_t i = 0; i < scope->rank_count; i++)
        scope->analyses |= scope->ranks[i]->analyses;
    return scope->rank_count ? 0 : refuse_ranks(scope);
}

static int choose_modules(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    const char *glob = scope->query.module;
    struct nearest nearest = {.typed = glob};
    bool *flags = POOL_NEW(scope->pool, bool, profile->module_count), any = !glob;
    for (size_t i = 0; glob && i < profile->module_count; i++) {
        any |= flags[i] = filter_matches_module(glob, &profile->modules[i]);
        nearest_consider(&nearest, profile->modules[i].name);
    }
    if (!any && nearest.name)
        return error_set(scope->error, "no module matches '%s'; did you mean '%s'?", glob, nearest.name);
    if (!any)
        return error_set(scope->error, "no module matches '%s'; --view modules lists them", glob);

    scope->wanted_modules = flags;
    for (size_t i = 0; i < profile->function_count; i++) {
        uint32_t module = profile->functions[i].module;
        scope->wanted[i] = !glob || (module != PROFILE_NONE && flags[module]);
    }
    return 0;
}

/* Narrows scope.wanted, unless that would leave nothing. */
static bool want_functions(struct scope *scope, bool any_case)
{
    const struct profile *profile = scope->profile;
    bool *flags = POOL_NEW(scope->pool, bool, profile->function_count), any = false;
    for (size_t i = 0; i < profile->function_count; i++)
        any |= flags[i] = scope->wanted[i] && filter_matches_function(scope->query.function,
                                                                      profile->functions[i].name, any_case);
    if (any)
        scope->wanted = flags;
    return any;
}

static int choose_functions(struct scope *scope)
{
    const char *glob = scope->query.function;
    /* Fortran is written in any case. */
    if (!glob || want_functions(scope, false) || want_functions(scope, true))
        return 0;
    return error_set(scope->error, "no function matches '%s'; --view functions lists them", glob);
}

static int add_up(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    /* Sums are the same over threads, and those over ranks are ready-made. */
    struct selection over_ranks = scope->selection;
    over_ranks.over_threads = false;
    scope->of_point = pool_adopt(scope->pool, tally_points(scope->profile, &over_ranks, scope->error));
    if (!scope->of_point)
        return -1;
    scope->exclusive = POOL_NEW(scope->pool, double, profile->context_count);
    scope->inclusive = POOL_NEW(scope->pool, double, profile->context_count);
    for (size_t i = 0; i < profile->point_count; i++) {
        scope->of_point[i] *= scope->scale;
        scope->exclusive[profile->points[i].context] += scope->of_point[i];
    }
    for (size_t i = profile->context_count; i-- > 0;) {
        uint32_t parent = profile->contexts[i].parent;
        scope->inclusive[i] += scope->exclusive[i];
        *(parent == PROFILE_NONE ? &scope->total : &scope->inclusive[parent]) += scope->inclusive[i];
    }
    return 0;
}

static int check_threads(struct scope *scope)
{
    /* A thread that only sleeps has wall time alone. */
    const struct scope *shown = scope->query.threads && scope->total == 0 ? scope_by_default(scope) : scope;
    if (!shown)
        return -1;
    if (scope->query.threads && shown->total == 0)
        return error_set(scope->error, "nothing was measured in thread %s; --view threads lists them",
                         scope->query.threads);
    return 0;
}

struct scope *scope_open(struct profile *profile, const struct query *query, struct error *error)
{
    struct pool *pool = pool_create();
    struct scope *scope = POOL_NEW(pool, struct scope, 1);
    *scope = (struct scope){.pool = pool, .error = error, .profile = profile, .query = *query};
    scope->wanted = POOL_NEW(pool, bool, profile->function_count);
    scope->of_metric = POOL_NEW(pool, struct scope *, profile->metric_count);
    if (!(scope->step = choose_step(scope)) || choose_metric(scope) < 0 || choose_nodes(scope) < 0 ||
        choose_ranks(scope) < 0 || choose_modules(scope) < 0 || choose_functions(scope) < 0 ||
        add_up(scope) < 0 || check_threads(scope) < 0) {
        pool_free(pool);
        return nullptr;
    }
    return scope;
}

uint32_t metric_named(const struct profile *profile, const char *name)
{
    for (uint32_t i = 0; i < profile->metric_count; i++)
        if (strcmp(profile->metrics[i].name, name) == 0)
            return i;
    return PROFILE_NONE;
}

struct scope *scope_in_metric(struct scope *scope, uint32_t metric)
{
    scope->of_metric[scope->selection.metric] = scope;
    if (scope->of_metric[metric])
        return scope->of_metric[metric];
    struct scope *other = POOL_NEW(scope->pool, struct scope, 1);
    *other = *scope;
    other->total = 0;
    other->function_tallies = other->context_tallies = nullptr;
    set_metric(other, metric);
    return scope->of_metric[metric] = add_up(other) < 0 ? nullptr : other;
}

struct scope *scope_by_default(struct scope *scope)
{
    uint32_t metric = metric_named(scope->profile, "wall_time");
    bool has_wall_time = scope->analyses & ANALYSIS_WALLCLOCK && metric != PROFILE_NONE;
    return has_wall_time && !scope->query.metric ? scope_in_metric(scope, metric) : scope;
}

void scope_close(struct scope *scope)
{
    if (scope)
        pool_free(scope->pool);
}

const struct tally *scope_functions(struct scope *scope)
{
    if (!scope->function_tallies)
        scope->function_tallies =
            pool_adopt(scope->pool, tally_functions(scope->profile, &scope->selection, scope->error));
    return scope->function_tallies;
}

const struct tally *scope_contexts(struct scope *scope)
{
    if (!scope->context_tallies)
        scope->context_tallies =
            pool_adopt(scope->pool, tally_contexts(scope->profile, &scope->selection, scope->error));
    return scope->context_tallies;
}

const struct tally *scope_groups(struct scope *scope, const struct grouping *grouping)
{
    if (!grouping->group_count)
        return POOL_NEW(scope->pool, struct tally, 0);
    return pool_adopt(scope->pool, tally_groups(scope->profile, &scope->selection, grouping, scope->error));
}

bool scope_pass_is_slow(const struct scope *scope)
{
    if (scope->rank_count < scope->step->rank_count || scope->query.threads || scope->query.over_threads)
        return false;
    size_t values = 0;
    for (size_t i = 0; i < scope->rank_count; i++)
        values += scope->ranks[i]->rows[DETAIL_VALUES].count;
    return values > QUICK_PASS_VALUES;
}

struct grouping scope_context_forest(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    uint32_t *parent = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    uint32_t *vertex = POOL_NEW(scope->pool, uint32_t, profile->point_count);
    for (size_t i = 0; i < profile->context_count; i++)
        parent[i] = profile->contexts[i].parent;
    for (size_t i = 0; i < profile->point_count; i++)
        vertex[i] = profile->points[i].context;
    return (struct grouping){
        .vertex_count = profile->context_count, .parent = parent, .vertex_of_point = vertex};
}

static int compare_addresses(const void *left, const void *right)
{
    const struct profile_rank *const *a = left, *const *b = right;
    return (*a > *b) - (*a < *b);
}

size_t scope_index_of(const struct scope *scope, const struct profile_rank *rank)
{
    if (rank->step != scope->selection.step)
        return SIZE_MAX;
    if (scope->rank_count == scope->step->rank_count)
        return (size_t)(rank - scope->ranks[0]);
    const struct profile_rank **found =
        bsearch(&rank, scope->ranks, scope->rank_count, sizeof(void *), compare_addresses);
    return found ? (size_t)(found - scope->ranks) : SIZE_MAX;
}

int scope_each_rank(struct scope *scope, unsigned wanted, scope_visitor *visit, void *argument)
{
    struct profile *profile = scope->profile;
    for (size_t i = 0; i < profile->rank_count; i++) {
        uint32_t row = profile->reading_order[i];
        size_t index = scope_index_of(scope, &profile->ranks[row]);
        if (index == SIZE_MAX)
            continue;
        struct profile_details details;
        if (profile_read_rank(profile, row, wanted, &details, scope->error) < 0)
            return -1;
        visit(argument, index, &details);
    }
    return 0;
}

bool scope_has_thread(const struct scope *scope, uint32_t thread)
{
    return !scope->query.threads || rankset_contains(scope->query.threads, thread);
}

bool scope_has_bin(const struct scope *scope, const struct profile_bin *bin)
{
    return (!scope->query.module || (bin->module != PROFILE_NONE && scope->wanted_modules[bin->module])) &&
           scope_has_thread(scope, bin->thread);
}

double scope_wanted_exclusive(const struct scope *scope)
{
    double sum = 0;
    for (size_t i = 0; i < scope->profile->context_count; i++)
        sum += scope->wanted[scope->profile->contexts[i].function] ? scope->exclusive[i] : 0;
    return sum;
}

size_t scope_top(const struct scope *scope, size_t screenful)
{
    return scope->query.top ? scope->query.top : scope->query.for_people ? screenful : SIZE_MAX;
}

const char *scope_metric_title(const struct scope *scope)
{
    return metric_of(scope).title;
}
