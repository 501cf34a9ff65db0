/* Threads spin in the OpenMP runtime for longer than MPI and the other findings explain. */
#include <math.h>

#include "common/util.h"
#include "report/findings/finder.h"

#define LEAST_SHARE 0.15

static const char *const causes[] = {"serial",        "uneven_threads",    "omp_serial",
                                     "omp_imbalance", "omp_small_regions", "lock_contention"};

int find_openmp(struct summary *summary, struct finding *finding)
{
    const struct usage *usage = summary->usage;
    double spinning = summary->hotspots->of_kind[WORK_OPENMP];
    double for_mpi = usage->mpi_time * fmax(usage->cores / (double)summary->scope->rank_count - 1, 0);
    double for_others = 0;
    for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
        for_others += stake_of(summary, causes[i]) * usage->cores;
    double unexplained = spinning - for_mpi - for_others;
    if (unexplained < LEAST_SHARE * usage->cpu_time)
        return 0;
    finding->stake = as_elapsed(summary, unexplained);
    finding->title = pool_printf(summary->pool, "Waiting in OpenMP costs %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence = pool_printf(summary->pool, "%s.", say_hotspots(summary, WORK_OPENMP, finding));
    finding->advice = "Look for contended locks and critical sections, regions too small to pay for their "
                      "barriers, and loops in which the threads are slow in turn.";
    return 1;
}
