/* Ranks wait for a late sender, a late receiver or the last to reach a collective. */
#include <math.h>

#include "report/analyses/mpi/mpi.h"
#include "report/ledger.h"

/* Of the ranks' time. */
#define LEAST_SHARE 0.15
/* For the mean rank. Ranks leave MPI_Init and make their connections about this far apart. */
#define LEAST_SECONDS 0.1

/* Amounts for each true rank of the step; NAN for one that has none. */
struct by_rank {
    double *amounts;
    size_t size;
};

static struct by_rank by_rank_create(const struct scope *scope)
{
    size_t size = scope->ranks[scope->rank_count - 1]->rank + (size_t)1;
    size = size > scope->step->size ? size : scope->step->size;
    struct by_rank by_rank = {POOL_NEW(scope->pool, double, size), size};
    for (size_t i = 0; i < size; i++)
        by_rank.amounts[i] = NAN;
    return by_rank;
}

/* "rank 3 is" or "ranks 0-3 are", of those with amounts between the bounds. */
static const char *say_those(struct pool *pool, struct by_rank by_rank, double least, double most)
{
    uint32_t *ranks = nullptr;
    size_t count = 0;
    for (uint32_t i = 0; i < by_rank.size; i++)
        if (by_rank.amounts[i] >= least && by_rank.amounts[i] <= most)
            *POOL_APPEND(pool, ranks, count) = i;
    return pool_printf(pool, "%s %s", say_ranks(pool, ranks, count), count == 1 ? "is" : "are");
}

/* Sets *late to the ranks that were waited for most, if most of the waiting was for one known peer at a time
 * and they stand out. */
static int blame_by_peers(struct scope *scope, const char *column, double total, const char **late)
{
    const struct ledger *ledger =
        ledger_read(scope, "mpi_peers", (const char *[]){column, nullptr}, BY_NAME | BY_NUMBER);
    if (!ledger)
        return -1;
    struct by_rank awaited = by_rank_create(scope);
    double most = 0, placed = 0;
    for (const struct ledger_row *row = ledger->rows; row < ledger->rows + ledger->count; row++) {
        if (*row->name || row->number >= awaited.size)
            continue;
        placed += awaited.amounts[row->number] = row->sums[0];
        most = fmax(most, row->sums[0]);
    }
    if (placed >= total / 2 && most >= 1.5 * placed / (double)awaited.size)
        *late = say_those(scope->pool, awaited, (most + placed / (double)awaited.size) / 2, most);
    return 0;
}

struct census {
    const struct scope *scope;
    const struct mpi_sites *sites;
    uint32_t site, calls_row, wait_row;
    struct by_rank waits;
};

static void count_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct census *census = argument;
    const struct profile *profile = census->scope->profile;
    const char *wanted = census->sites->sites[census->site].spot.name;
    double waited = 0;
    bool takes_part = false;
    for (const struct profile_value *value = details->values; value < details->values + details->value_count;
         value++) {
        uint32_t site = census->sites->site_of[profile->points[value->point].context];
        if (site == PROFILE_NONE || census->sites->sites[site].spot.name != wanted)
            continue;
        takes_part |= value->metric == census->calls_row;
        waited += value->metric == census->wait_row ? to_seconds(value->amount) : 0;
    }
    if (takes_part)
        census->waits.amounts[census->scope->ranks[index]->rank] = waited;
}

/* The last to come is the one that does not wait. Ranks can meet from different places in the program, so all
 * calls of the site's function are taken together. */
static int blame_by_absence(struct scope *scope, const struct mpi_sites *sites, const struct mpi_site *site,
                            const char **late)
{
    struct census census = {scope,
                            sites,
                            site - sites->sites,
                            mpi_metric_row(scope->profile, MPI_CALLS),
                            mpi_metric_row(scope->profile, MPI_WAIT),
                            by_rank_create(scope)};
    if (scope_each_rank(scope, READ_VALUES, count_rank, &census) < 0)
        return -1;
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < census.waits.size; i++) {
        least = fmin(least, census.waits.amounts[i]);
        most = fmax(most, census.waits.amounts[i]);
    }
    if (least < most / 3)
        *late = say_those(scope->pool, census.waits, least, least + (most - least) / 4);
    return 0;
}

struct cause {
    enum mpi_metric metric;
    const char *peer_column; /* or nullptr */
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
    if ((cause->peer_column && blame_by_peers(scope, cause->peer_column, total, &late) < 0) ||
        (!late && blame_by_absence(scope, sites, site, &late) < 0))
        return -1;

    finding->stake = fmin(mean, summary->usage->elapsed);
    finding->title = pool_printf(pool, "Waiting %s takes %s of the run%s.", cause->what,
                                 say_share_of_run(summary, finding->stake).text,
                                 late ? pool_printf(pool, ": %s late", late) : "");
    finding->evidence =
        pool_printf(pool, "The mean rank waits for %s, %s of it in %s.%s", say_seconds(mean).text,
                    say_share(site->sums[cause->metric] / total).text, say_spot(pool, &site->spot, finding),
                    late                       ? ""
                    : summary->usage->complete ? " No rank stands out: they are late in turn."
                                               : " The late ranks may be among those that are not shown.");
    finding->advice = pool_printf(pool, "%s; --view mpi-sites lists the places.", cause->advice);
    return 1;
}

int find_late_sender(struct summary *summary, struct finding *finding)
{
    static const struct cause cause = {
        MPI_LATE_SENDER, "late_sender_time", "for late senders",
        "Even out the work that comes before the send, or do other work between MPI_Irecv and MPI_Wait"};
    return find_waiting(summary, finding, &cause);
}

int find_late_receiver(struct summary *summary, struct finding *finding)
{
    static const struct cause cause = {
        MPI_LATE_RECEIVER, "late_receiver_time", "for late receivers",
        "Post the receive earlier with MPI_Irecv, or do other work between MPI_Isend and MPI_Wait"};
    return find_waiting(summary, finding, &cause);
}

int find_collective_wait(struct summary *summary, struct finding *finding)
{
    static const struct cause cause = {
        MPI_COLLECTIVE_WAIT, nullptr, "at collectives",
        "Even out the work that comes before that call, or make fewer such calls"};
    return find_waiting(summary, finding, &cause);
}
