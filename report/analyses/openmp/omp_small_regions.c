/* Regions have too little work to pay for starting and joining their threads. */
#include <math.h>

#include "report/analyses/openmp/openmp.h"
#include "report/analyses/openmp/parallel_regions.h"

/* To wake a thread and to join it. Longer waits have other causes, such as a crowded machine. */
#define MOST_COST_SECONDS 100e-6

int find_omp_small_regions(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct parallel_regions *regions = parallel_regions_of(summary->scope, summary->hotspots->work);
    if (!regions)
        return -1;
    const struct parallel_region *worst = nullptr;
    double stake = 0, most = 0;
    for (const struct parallel_region *at = regions->rows; at < regions->rows + regions->count; at++) {
        double cost = fmin(at->amounts[OMP_BARRIER_WAIT], MOST_COST_SECONDS * at->amounts[OMP_THREADS]);
        double own = parallel_region_stake(summary, regions, at, cost);
        if (!parallel_region_is_small(at))
            continue;
        stake += own;
        worst = own > most ? at : worst;
        most = fmax(most, own);
    }
    if (!worst || !is_worth_saying(summary, stake) || threads_share_cores(summary))
        return 0;
    const double *amounts = worst->amounts;
    finding->stake = stake;
    finding->title = pool_printf(pool, "OpenMP regions that are too small cost %s of the run.",
                                 say_share_of_run(summary, stake).text);
    finding->evidence = pool_printf(
        pool, "The region %s was opened %s times; each time a thread works for %s and waits for %s.",
        say_parallel_region(pool, worst, finding), say_count(amounts[OMP_INSTANCES]).text,
        say_seconds(amounts[OMP_WORK] / amounts[OMP_THREADS]).text,
        say_seconds(amounts[OMP_BARRIER_WAIT] / amounts[OMP_THREADS]).text);
    finding->advice =
        "Open the region around an outer loop, merge it with its neighbours, or keep small cases "
        "serial.";
    return 1;
}
