/* Which ranks are the late ones. */
#include <math.h>

#include "report/analyses/mpi/mpi.h"

struct census {
    struct scope *scope;
    const struct mpi_sites *sites;
    uint32_t function;            /* that waits most */
    uint32_t calls_row, wait_row; /* metrics */
    uint32_t peer_quantity;       /* or PROFILE_NONE */

    /* For each true rank of the step. */
    size_t size;
    double *awaited; /* by others, less its own waiting: a rank that is kept late passes that on */
    double *waits;   /* in the function; NAN if it is not known to call it */
    double placed;   /* the waiting that was for one known peer */
};

static void count_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct census *census = argument;
    const struct profile *profile = census->scope->profile;
    uint32_t rank = census->scope->ranks[index]->rank;
    for (const struct profile_value *value = details->values; value < details->values + details->value_count;
         value++) {
        bool is_wait = value->metric == census->wait_row;
        if (!is_wait && value->metric != census->calls_row)
            continue;
        double waited = is_wait ? to_seconds(value->amount) : 0;
        census->awaited[rank] -= waited;
        uint32_t site = census->sites->site_of[profile->points[value->point].context];
        if (site != PROFILE_NONE && census->sites->sites[site].spot.function == census->function)
            census->waits[rank] = fmax(census->waits[rank], 0) + waited;
    }
    for (const struct profile_entry *entry = details->entries;
         entry < details->entries + details->entry_count; entry++) {
        if (entry->quantity == census->peer_quantity && !*profile->subjects[entry->subject].name &&
            entry->number < census->size) {
            census->awaited[entry->number] += to_seconds(entry->amount);
            census->placed += to_seconds(entry->amount);
        }
    }
}

/* "rank 3 is" or "ranks 0-3 are", of those with amounts between the bounds; nullptr if they are more than
 * `limit`. */
static const char *say_those(const struct census *census, const double *amounts, double least, double most,
                             size_t limit)
{
    struct pool *pool = census->scope->pool;
    uint32_t *ranks = nullptr;
    size_t count = 0;
    for (uint32_t i = 0; i < census->size; i++)
        if (amounts[i] >= least && amounts[i] <= most)
            *POOL_APPEND(pool, ranks, count) = i;
    return count > limit
               ? nullptr
               : pool_printf(pool, "%s %s", say_ranks(pool, ranks, count), count == 1 ? "is" : "are");
}

/* It needs no rank's own word, and so also finds those that were not measured. */
static const char *those_awaited(const struct census *census, double total)
{
    double most = 0;
    for (size_t i = 0; i < census->size; i++)
        most = fmax(most, census->awaited[i]);
    bool stand_out =
        census->placed >= total / 2 && most >= census->placed / (double)census->scope->rank_count / 2;
    return stand_out ? say_those(census, census->awaited, most / 2, most, census->size) : nullptr;
}

/* The last to come is the one that does not wait. But at MPI_Reduce and its kin most ranks never do. */
static const char *those_not_waiting(const struct census *census)
{
    double least = INFINITY, most = 0;
    size_t callers = 0;
    for (size_t i = 0; i < census->size; i++) {
        least = fmin(least, census->waits[i]);
        most = fmax(most, census->waits[i]);
        callers += !isnan(census->waits[i]);
    }
    return least < most / 3 ? say_those(census, census->waits, least, least + (most - least) / 4, callers / 2)
                            : nullptr;
}

/* From the ready-made statistics, for a job too large to read. */
static int name_the_latest(const struct census *census, const char **late)
{
    struct scope *scope = census->scope, *calls = scope_in_metric(scope, census->calls_row),
                 *waits = calls ? scope_in_metric(scope, census->wait_row) : nullptr;
    const struct tally *called = waits ? scope_functions(calls) : nullptr,
                       *waited = called ? scope_functions(waits) : nullptr;
    if (!waited)
        return -1;
    const struct statistic *wait = &waited[census->function].inclusive;
    if (called[census->function].inclusive.min > 0 && wait->min < wait->mean / 3 && wait->cv <= 1)
        *late = pool_printf(scope->pool, "rank %u, for one, is", wait->min_rank);
    return 0;
}

static uint32_t peer_quantity(const struct profile *profile, enum mpi_metric cause)
{
    const char *name = cause == MPI_LATE_SENDER     ? "late_sender_time"
                       : cause == MPI_LATE_RECEIVER ? "late_receiver_time"
                                                    : "";
    for (uint32_t i = 0; i < profile->quantity_count; i++)
        if (!strcmp(profile->quantities[i].ledger, "mpi_peers") && !strcmp(profile->quantities[i].name, name))
            return i;
    return PROFILE_NONE;
}

int mpi_blame(struct scope *scope, const struct mpi_sites *sites, const struct mpi_site *site,
              enum mpi_metric cause, const char **late)
{
    const struct profile *profile = scope->profile;
    struct census census = {.scope = scope,
                            .sites = sites,
                            .function = site->spot.function,
                            .calls_row = mpi_metric_row(profile, MPI_CALLS),
                            .wait_row = mpi_metric_row(profile, cause),
                            .peer_quantity = peer_quantity(profile, cause),
                            .size = scope->step->size};
    if (scope_pass_is_slow(scope))
        return name_the_latest(&census, late);
    if (census.size <= scope->ranks[scope->rank_count - 1]->rank)
        census.size = scope->ranks[scope->rank_count - 1]->rank + (size_t)1;
    census.awaited = POOL_NEW(scope->pool, double, census.size);
    census.waits = POOL_NEW(scope->pool, double, census.size);
    for (size_t i = 0; i < census.size; i++)
        census.waits[i] = NAN;
    if (scope_each_rank(scope, READ_VALUES | (census.peer_quantity == PROFILE_NONE ? 0 : READ_ENTRIES),
                        count_rank, &census) < 0)
        return -1;
    *late = those_awaited(&census, sites->totals[cause]) ?: those_not_waiting(&census);
    return 0;
}
