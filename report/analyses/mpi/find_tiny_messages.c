/* Much time goes into messages so small that each costs only its overhead. */
#include <math.h>

#include "report/analyses/mpi/mpi.h"

#define LEAST_CPU_SHARE 0.15
#define LEAST_ELAPSED_SHARE 0.03
/* For the mean rank. */
#define LEAST_MESSAGES 10000

/* The site's time without waiting, if it mostly handles tiny messages. */
static double overhead_of(const struct mpi_site *site)
{
    const double *sums = site->sums;
    return sums[MPI_TINY_MESSAGES] >= sums[MPI_CALLS] / 2 &&
                   sums[MPI_BYTES] <= 2 * TINY_BYTES * sums[MPI_TINY_MESSAGES]
               ? sums[MPI_TIME] - sums[MPI_WAIT]
               : 0;
}

int find_tiny_messages(struct summary *summary, struct finding *finding)
{
    struct scope *scope = summary->scope;
    const struct mpi_sites *sites = mpi_sites_of(scope, summary->hotspots->work);
    if (!sites)
        return -1;
    double ranks = (double)scope->rank_count, overhead = 0;
    const struct mpi_site *worst = sites->sites;
    for (const struct mpi_site *site = sites->sites; site < sites->sites + sites->count; site++) {
        overhead += overhead_of(site);
        worst = overhead_of(site) > overhead_of(worst) ? site : worst;
    }
    if (sites->totals[MPI_TINY_MESSAGES] < LEAST_MESSAGES * ranks ||
        overhead <= LEAST_CPU_SHARE * summary->usage->cpu_time ||
        overhead <= LEAST_ELAPSED_SHARE * mpi_rank_time(scope))
        return 0;
    finding->stake = fmin(overhead / ranks, summary->usage->elapsed);
    finding->title = pool_printf(summary->pool, "Tiny MPI messages take %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence = pool_printf(
        summary->pool,
        "The mean rank sends or receives %s messages of at most %d bytes; %s of their time is in %s.",
        say_count(round(sites->totals[MPI_TINY_MESSAGES] / ranks)).text, TINY_BYTES,
        say_share(overhead_of(worst) / overhead).text, say_spot(summary->pool, &worst->spot, finding));
    finding->advice =
        "Gather the data for each peer into fewer, larger messages; --view mpi-sizes has the sizes.";
    return 1;
}
