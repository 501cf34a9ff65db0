/* Ranks wait for a late sender, a late receiver or the last to reach a collective. */
#include <math.h>

#include "report/analyses/mpi/mpi.h"

/* Of the ranks' time. */
#define LEAST_SHARE 0.15
/* For the mean rank. Ranks leave MPI_Init and make their connections about this far apart. */
#define LEAST_SECONDS 0.1

struct cause {
    enum mpi_metric metric;
    const char *what, *advice;
};

static int find_waiting(struct summary *summary, struct finding *finding, const struct cause *cause)
{
    struct scope *scope = summary->scope;
    struct pool *pool = summary->pool;
    double totals[MPI_METRIC_COUNT];
    if (mpi_totals(scope, totals) < 0)
        return -1;
    double total = totals[cause->metric], mean = total / (double)scope->rank_count;
    if (total < LEAST_SHARE * mpi_rank_time(scope) || mean < LEAST_SECONDS)
        return 0;
    const struct mpi_sites *sites = mpi_sites_of(scope, summary->hotspots->work);
    if (!sites || !sites->count)
        return sites ? 0 : -1;
    const struct mpi_site *site = mpi_heaviest_site(sites, cause->metric);
    const char *late = nullptr;
    /* Ranks that were measured at different times cannot be compared. */
    if (summary->usage->pauses.are_alike && mpi_blame(scope, sites, site, cause->metric, &late) < 0)
        return -1;

    finding->stake = fmin(mean, summary->usage->elapsed);
    finding->title = pool_printf(pool, "Waiting %s takes %s of the run%s.", cause->what,
                                 say_share_of_run(summary, finding->stake).text,
                                 late ? pool_printf(pool, ": %s late", late) : "");
    finding->evidence =
        pool_printf(pool, "The mean rank waits for %s, %s of it in %s.%s", say_seconds(mean).text,
                    say_share(site->sums[cause->metric] / total).text, say_spot(pool, &site->spot, finding),
                    late                       ? ""
                    : summary->usage->complete ? " No rank stands out as the late one."
                                               : " The late ranks may be among those that are not shown.");
    finding->advice = pool_printf(pool, "%s; --view mpi-sites lists the places.", cause->advice);
    return 1;
}

int find_late_sender(struct summary *summary, struct finding *finding)
{
    static const struct cause cause = {
        MPI_LATE_SENDER, "for late senders",
        "Even out the work that comes before the send, or do other work between MPI_Irecv and MPI_Wait"};
    return find_waiting(summary, finding, &cause);
}

int find_late_receiver(struct summary *summary, struct finding *finding)
{
    static const struct cause cause = {
        MPI_LATE_RECEIVER, "for late receivers",
        "Post the receive earlier with MPI_Irecv, or do other work between MPI_Isend and MPI_Wait"};
    return find_waiting(summary, finding, &cause);
}

int find_collective_wait(struct summary *summary, struct finding *finding)
{
    static const struct cause cause = {
        MPI_COLLECTIVE_WAIT, "at collectives",
        "Even out the work that comes before that call, or make fewer such calls"};
    return find_waiting(summary, finding, &cause);
}
