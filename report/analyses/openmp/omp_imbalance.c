/* Threads wait at barriers because others have more to do. */
#include <math.h>

#include "report/analyses/openmp/openmp.h"
#include "report/analyses/openmp/parallel_regions.h"

/* For about this long, at most, a preempted thread is kept from its core. */
#define PREEMPTION_SECONDS 0.01

/* The share of the regions' work in which the threads had lost their cores. Others wait for that too, but no
 * schedule would help. */
static double preempted_share(const struct summary *summary, const struct parallel_regions *regions)
{
    const struct scope *scope = summary->scope;
    const struct work *work = summary->hotspots->work;
    double running = 0;
    for (size_t i = 0; i < scope->profile->context_count; i++)
        if (work[i].kind == WORK_UNSAMPLED || (work[i].in_region && work[i].kind != WORK_OPENMP))
            running += scope->exclusive[i];
    double lost = fmin(regions->totals[OMP_WORK] - running, summary->usage->preemptions * PREEMPTION_SECONDS);
    return fmax(share_of(lost, regions->totals[OMP_WORK]), 0);
}

int find_omp_imbalance(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct parallel_regions *regions = parallel_regions_of(summary->scope, summary->hotspots->work);
    if (!regions)
        return -1;
    const struct parallel_region *worst = nullptr;
    double stake = 0, most = 0, preempted = preempted_share(summary, regions);
    for (const struct parallel_region *at = regions->rows; at < regions->rows + regions->count; at++) {
        double by_chance = preempted * at->amounts[OMP_WORK] * (parallel_region_threads(at) - 1);
        double own = parallel_region_stake(summary, regions, at, at->amounts[OMP_IMBALANCE] - by_chance);
        if (!(own > 0) || parallel_region_is_small(at))
            continue;
        stake += own;
        worst = own > most ? at : worst;
        most = fmax(most, own);
    }
    if (!worst || !is_worth_saying(summary, stake) || threads_share_cores(summary))
        return 0;
    finding->stake = stake;
    finding->title = pool_printf(pool, "Imbalance in OpenMP regions costs %s of the run.",
                                 say_share_of_run(summary, stake).text);
    finding->evidence = pool_printf(
        pool, "The %.0f threads of the region %s spend %s of their time waiting for one that has more to do.",
        parallel_region_threads(worst), say_parallel_region(pool, worst, finding),
        say_share(worst->amounts[OMP_IMBALANCE] / omp_thread_time(worst->amounts)).text);
    finding->advice = "Try schedule(dynamic) or schedule(guided) there, and share out any single or master "
                      "section; see --view openmp.";
    return 1;
}
