/* The parallel regions of the selected ranks, each summed over the call paths that opened it. */
#pragma once

#include "report/analyses/openmp/place.h"

/* As the metrics omp_instances and so on. The last four are summed over threads. */
enum omp_amount {
    OMP_INSTANCES,
    OMP_THREADS,
    OMP_ELAPSED,
    OMP_PARALLEL,
    OMP_WORK,
    OMP_BARRIER_WAIT,
    OMP_IMBALANCE,
    OMP_LOCK_WAIT,
    OMP_AMOUNT_COUNT
};

struct parallel_region {
    struct place place; /* of its body */
    const char *opener; /* the function that opened it for the longest, or nullptr */
    double amounts[OMP_AMOUNT_COUNT];
};

struct parallel_regions {
    struct parallel_region *rows;
    size_t count;
    double totals[OMP_AMOUNT_COUNT];
    double ranks;        /* that the analysis measured */
    double life, serial; /* their elapsed time outside pauses, and the part with no region open */
};

/* Owned by the scope. nullptr on failure. */
const struct parallel_regions *parallel_regions_of(struct scope *scope, const struct work *work);

/* The mean size of its teams. */
double parallel_region_threads(const struct parallel_region *region);

/* All the time of the threads in it. */
static inline double omp_thread_time(const double *amounts)
{
    return amounts[OMP_WORK] + amounts[OMP_BARRIER_WAIT] + amounts[OMP_LOCK_WAIT];
}

/* "in solve (solve.c:12)". Points the finding at it. */
const char *say_parallel_region(struct pool *pool, const struct parallel_region *region,
                                struct finding *finding);

/* Whether its instances are many, and too short for their imbalance to be the program's. */
bool parallel_region_is_small(const struct parallel_region *region);

/* The elapsed time that this much of its threads' time comes to in the mean rank. */
double parallel_region_stake(const struct summary *summary, const struct parallel_regions *regions,
                             const struct parallel_region *region, double thread_time);

/* Whether the busiest rank's threads outnumber its CPUs, and so wait for those and not for their work. */
bool threads_share_cores(const struct summary *summary);
