/* A finding is one file here and one row in finder.c. docs/reports.md gives each one's condition. */
#pragma once

#include "report/summary/summary.h"

/* With fewer samples, shares are guesses. */
#define SAMPLES_ENOUGH 40

/* Returns 1 having filled in the finding (but its name), 0 when there is nothing to say, or -1. The findings
 * of earlier rows are already in the summary. */
typedef int finder(struct summary *summary, struct finding *finding);

enum finder_needs { NEEDS_SAMPLES = 1, NEEDS_NO_GPU = 2, NEEDS_LIKE_PAUSES = 4 /* it compares ranks */ };

struct finder_row {
    const char *name;
    finder *find;
    unsigned needs;
};

finder find_imbalance, find_slow_node, find_stalled_rank, find_shared_core, find_serial, find_uneven_threads,
    find_openmp, find_mpi, find_io, find_kernel, find_idle_cores, find_crowded, find_blocked, find_memory,
    find_silence, find_unoptimised, find_no_debug_info;

/* Runs every finder and then the site's rules, and ranks the findings. */
int findings_collect(struct summary *summary);

/* Once all finders have run, since they take each other's stakes into account. */
void join_waiting_and_cause(struct summary *summary);

/* ---- For the finders ---- */

/* 0 if there is no such finding so far. */
double stake_of(const struct summary *summary, const char *name);

/* For how long the step's cores take to do this much CPU time. */
double as_elapsed(const struct summary *summary, double cpu_time);

/* A stake as a share of the step's elapsed time. */
struct numeral say_share_of_run(const struct summary *summary, double stake);

/* "MPI_Wait in solve (solve.c:12)". Points the finding at it, unless it points somewhere already. */
const char *say_spot(struct pool *pool, const struct hotspot *spot, struct finding *finding);

/* The heaviest two of a kind, with their shares of the CPU time. Points the finding at the first. */
const char *say_hotspots(const struct summary *summary, enum work_kind kind, struct finding *finding);

/* "solve (solve.c:12)". Points the finding at it. */
const char *say_function(const struct summary *summary, uint32_t function, struct finding *finding);

/* Calls `visit` for each of a rank's CPU time values that is neither MPI's nor the OpenMP runtime's. */
typedef void useful_visitor(void *argument, uint32_t thread, uint32_t function, bool in_region,
                            double seconds);
int each_useful_value(const struct summary *summary, const struct profile_rank *rank, useful_visitor *visit,
                      void *argument);

/* Useful seconds by function, summed over the given places in scope.ranks. nullptr on failure. */
double *useful_by_function(const struct summary *summary, const size_t *members, size_t count);

/* The same over all the selected ranks, which takes no reading. */
double *useful_of_all(const struct summary *summary);
