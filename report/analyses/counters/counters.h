/* What the files of the counters analysis share. */
#pragma once

#include "report/analyses/counters/counts.h"
#include "report/analysis.h"

extern const struct view counters_view, counter_ranks_view, counter_threads_view;

finder find_page_faults, find_cache_misses, find_branch_misses, find_little_vectorisation, find_low_ipc;

/* The nearest that a table's column can have. */
enum unit counters_column_unit(enum formula_unit unit);

/* For people: "1.25", "95.1%", "12.3 G/s". */
const char *counters_say(struct pool *pool, double value, enum formula_unit unit);

/* Titles a view, and says what its numbers lack. */
void counters_finish(struct table *table, const struct scope *scope, const struct counts *counts,
                     const char *title);

/* For findings about the processor: the whole step's metric, or NAN. Counts are of whole threads, so they say
 * little of the program's own code unless most of the time is spent there. */
double counters_of_compute(struct summary *summary, const char *name);
