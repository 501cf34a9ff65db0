/* Threads spin in the OpenMP runtime for longer than serial phases and MPI explain. */
#include <math.h>

#include "report/findings/finder.h"

#define LEAST_SHARE 0.15

int find_openmp(struct summary *summary, struct finding *finding)
{
    const struct usage *usage = summary->usage;
    double spinning = summary->hotspots->of_kind[WORK_OPENMP];
    double for_mpi = usage->mpi_time * fmax(usage->cores / (double)summary->scope->rank_count - 1, 0);
    double unexplained = spinning - for_mpi - stake_of(summary, "serial") * usage->cores;
    if (unexplained < LEAST_SHARE * usage->cpu_time)
        return 0;
    finding->stake = as_elapsed(summary, unexplained);
    finding->title = pool_printf(summary->pool, "Waiting in OpenMP costs %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence = pool_printf(summary->pool, "%s.", say_hotspots(summary, WORK_OPENMP, finding));
    finding->advice = "Look for uneven loops (try schedule(dynamic)), small regions and contended locks; "
                      "--view imbalance --over threads lists what is uneven.";
    return 1;
}
