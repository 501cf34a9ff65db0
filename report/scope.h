/* The part of a profile that a report is about: one step and metric, narrowed by the user's filters. */
#pragma once

#include "database/tally.h"
#include "report/report.h"
#include "report/table.h"

/* As typed. Zero means the default everywhere. */
struct query {
    const char *step, *metric;
    const char *ranks, *threads;   /* rank sets */
    const char *nodes;             /* names, globs and "n[01-04]" ranges, between commas */
    const char *module, *function; /* globs */
    bool over_threads;
    bool inclusive;  /* rank rows by inclusive amounts */
    bool for_people; /* the default for the next three is then a screenful, and otherwise everything */
    size_t top;      /* SIZE_MAX for all */
    size_t depth;
    bool has_threshold;
    double threshold; /* the least share that a row of a tree must have */
    struct report_settings settings;
};

struct scope {
    struct pool *pool;   /* of all that is made from this scope */
    struct error *error; /* where functions that take a scope describe a failure */
    struct profile *profile;
    struct query query;
    struct selection selection;
    const struct profile_step *step;

    const struct profile_rank **ranks; /* those selected, ascending */
    size_t rank_count;
    unsigned analyses;    /* enum analysis: those that measured any of them */
    bool *wanted_modules; /* for each module: whether it matches --module */
    bool *wanted;         /* for each function: whether --module and --function let it through */

    enum unit unit;
    double scale; /* from the metric's own unit to seconds, bytes or counts */

    /* Scaled sums over the selection. */
    double total;
    double *of_point;
    double *exclusive, *inclusive; /* for each context */

    struct tally *function_tallies, *context_tallies; /* private */
    struct scope **of_metric;                         /* private */
    const struct counts *counts;                      /* private to analyses/counters/ */
};

/* Refuses a filter that matches nothing. The profile and `error` must outlive the scope. */
struct scope *scope_open(struct profile *profile, const struct query *query, struct error *error);
void scope_close(struct scope *scope);

/* The row of profile.metrics with this name, or PROFILE_NONE. */
uint32_t metric_named(const struct profile *profile, const char *name);

/* The same selection in another metric, which the scope owns. nullptr on failure. */
struct scope *scope_in_metric(struct scope *scope, uint32_t metric);

/* For a view that takes any metric: the scope in wall_time if it has that and no metric was typed, and
 * otherwise itself. nullptr on failure. */
struct scope *scope_by_default(struct scope *scope);

/* The step with the most CPU time, or PROFILE_NONE when nothing was measured. */
uint32_t main_step(const struct profile *profile);

/* Unscaled, as in tally.h, and owned by the scope. nullptr on failure. */
const struct tally *scope_functions(struct scope *scope);
const struct tally *scope_contexts(struct scope *scope);
const struct tally *scope_groups(struct scope *scope, const struct grouping *grouping);

/* Whether scope_groups would take much longer than the ready-made statistics, which then do for a summary. */
bool scope_pass_is_slow(const struct scope *scope);

/* For a grouping whose vertices are the contexts: each one's parent, and each point's context. */
struct grouping scope_context_forest(struct scope *scope);

/* Calls `visit` for each selected rank, in the file's order. `index` is its place in scope.ranks. */
typedef void scope_visitor(void *argument, size_t index, const struct profile_details *details);
int scope_each_rank(struct scope *scope, unsigned wanted, scope_visitor *visit, void *argument);

/* A selected rank's place in scope.ranks, or SIZE_MAX. */
size_t scope_index_of(const struct scope *scope, const struct profile_rank *rank);

/* Whether --thread, and for a bin also --module, let it through. */
bool scope_has_thread(const struct scope *scope, uint32_t thread);
bool scope_has_bin(const struct scope *scope, const struct profile_bin *bin);

/* The selection's own amount in the wanted functions. */
double scope_wanted_exclusive(const struct scope *scope);

/* How many rows to show, given the view's default for people. */
size_t scope_top(const struct scope *scope, size_t screenful);

/* "CPU time", "I/O calls", or an event's name. */
const char *scope_metric_title(const struct scope *scope);

/* Of a metric or a quantity. */
static inline enum unit unit_named(const char *unit)
{
    return !strcmp(unit, "ns") ? UNIT_SECONDS : !strcmp(unit, "bytes") ? UNIT_BYTES : UNIT_COUNT;
}

static inline double to_seconds(double nanoseconds)
{
    return nanoseconds / 1e9;
}

static inline double span_seconds(uint64_t start, uint64_t end)
{
    return end > start ? to_seconds((double)(end - start)) : 0;
}

/* NAN when there is no whole. */
static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : __builtin_nan("");
}
