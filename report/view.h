/* A view turns a scope into a table. It is one file in views/ and one row in view.c. */
#pragma once

#include "report/scope.h"

/* What a view can be narrowed by, besides the step, the ranks and the nodes. */
enum view_takes {
    TAKES_TRACKS = 1, /* --thread, and --module for its own time: all that the timeline knows */
    TAKES_ALL = 2,
    IS_TREE = 4,
    TAKES_THREADS = 8, /* --thread alone */
    TAKES_CODE = 16,   /* --module and --function */
};

struct view {
    const char *name;
    unsigned takes;
    /* nullptr on failure. */
    struct table *(*build)(struct scope *scope);
};

extern const struct view summary_view, findings_view, steps_view, hotspots_view, functions_view,
    top_down_view, bottom_up_view, modules_view, lines_view, source_view, ranks_view, nodes_view,
    threads_view, imbalance_view, timeline_view, cores_view;

/* With no name, the first of summary, functions and top-down that suits the query. Refuses a
 * view that the query's filters do not apply to. */
const struct view *view_find(const char *name, const struct query *query, struct error *error);

/* Exactly as it is spelt, or nullptr. */
const struct view *view_named(const char *name);

/* Builds the view, and for people adds a line on how far the numbers can be trusted. */
struct table *view_build(const struct view *view, struct scope *scope);

/* ---- For the views themselves ---- */

/* function, module, file, line */
void view_add_function_columns(struct table *table);
void view_put_function(struct table *table, const struct profile *profile,
                       const struct profile_function *function, const char *file, uint32_t line);

/* exclusive, inclusive, the statistics of each, and their shares of the total */
void view_add_tally_columns(struct table *table, const struct scope *scope);
void view_put_tally(struct table *table, const struct scope *scope, const struct tally *tally);

/* PREFIX_mean, _stddev, _cv, _min, _max, _min_rank and _max_rank. A nullptr statistic is absent, as is one
 * with no mean. */
void view_add_spread_columns(struct table *table, const struct scope *scope, const char *prefix);
void view_put_spread(struct table *table, const struct scope *scope, const struct statistic *statistic);

/* Lays the table out as `before`, then the spread of the `prefix` columns if there can be any, then `after`.
 */
void view_lay_out(struct table *table, const struct scope *scope, const struct field *before,
                  const char *prefix, const struct field *after);

/* "exclusive" or "inclusive", as the query asks, and that side of a tally. */
const char *view_measure(const struct scope *scope);
const struct statistic *view_measured(const struct scope *scope, const struct tally *tally);

/* Titles the table as "WHAT: the metric, step and ranks". */
void view_title(struct table *table, const struct scope *scope, const char *what);

/* Keeps the first rows, and says in a note how many more there are. */
void view_keep_top(struct table *table, size_t top);
void view_note_hidden(struct table *table, size_t hidden);

/* 0 is unknown. */
static inline double if_known(double value)
{
    return value ? value : __builtin_nan("");
}
