/* Joins the call paths that end at one call in the program. */
#include "report/analyses/mpi/mpi.h"
#include "report/keys.h"

uint32_t mpi_metric_row(const struct profile *profile, enum mpi_metric metric)
{
    static const char *const names[MPI_METRIC_COUNT] = {"mpi_calls",
                                                        "mpi_bytes",
                                                        "mpi_call_time",
                                                        "mpi_wait_time",
                                                        "mpi_late_sender_time",
                                                        "mpi_late_receiver_time",
                                                        "mpi_collective_wait_time",
                                                        "mpi_tiny_messages"};
    return metric_named(profile, names[metric]);
}

/* Leaves nullptr for a metric that the profile lacks. */
static int open_metrics(struct scope *scope, const struct scope *of[MPI_METRIC_COUNT],
                        double totals[MPI_METRIC_COUNT])
{
    for (int i = 0; i < MPI_METRIC_COUNT; i++) {
        uint32_t row = mpi_metric_row(scope->profile, i);
        of[i] = nullptr;
        if (row != PROFILE_NONE && !(of[i] = scope_in_metric(scope, row)))
            return -1;
        totals[i] = of[i] ? of[i]->total : 0;
    }
    return 0;
}

int mpi_totals(struct scope *scope, double totals[MPI_METRIC_COUNT])
{
    const struct scope *of[MPI_METRIC_COUNT];
    return open_metrics(scope, of, totals);
}

/* A path ends in the C function, which a language's binding may have called for the program. */
static struct mpi_site site_at(const struct profile *profile, const struct work *work, uint32_t context)
{
    while (profile->contexts[context].inlined)
        context = profile->contexts[context].parent;
    const struct profile_context *entry = &profile->contexts[work[context].charged];
    struct mpi_site site = {.spot = {.function = profile->contexts[context].function,
                                     .name = called_name(function_of(profile, context)),
                                     .file = "",
                                     .is_direct = true},
                            .caller = PROFILE_NONE};
    if (entry->parent != PROFILE_NONE) {
        site.caller = profile->contexts[entry->parent].function;
        site.spot.caller = profile->functions[site.caller].name;
        site.spot.file = profile->sites[entry->call_site].file;
        site.spot.line = profile->sites[entry->call_site].line;
    }
    return site;
}

const struct mpi_sites *mpi_sites_of(struct scope *scope, const struct work *work)
{
    const struct profile *profile = scope->profile;
    struct mpi_sites *sites = POOL_NEW(scope->pool, struct mpi_sites, 1);
    const struct scope *of[MPI_METRIC_COUNT];
    if (open_metrics(scope, of, sites->totals) < 0)
        return nullptr;
    sites->site_of = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    struct keys keys = {.pool = scope->pool};
    for (uint32_t i = 0; i < profile->context_count; i++) {
        sites->site_of[i] = PROFILE_NONE;
        if (!of[MPI_CALLS] || of[MPI_CALLS]->exclusive[i] == 0)
            continue;
        struct mpi_site site = site_at(profile, work, i);
        uint32_t number = sites->site_of[i] = keys_number(
            &keys, (struct key){site.spot.file, {site.spot.function, site.caller, site.spot.line}});
        if (number == sites->count)
            *POOL_APPEND(scope->pool, sites->sites, sites->count) = site;
        for (int metric = 0; metric < MPI_METRIC_COUNT; metric++)
            sites->sites[number].sums[metric] += of[metric] ? of[metric]->exclusive[i] : 0;
    }
    return sites;
}

const struct mpi_site *mpi_heaviest_site(const struct mpi_sites *sites, enum mpi_metric metric)
{
    const struct mpi_site *heaviest = sites->sites;
    for (const struct mpi_site *site = sites->sites; site < sites->sites + sites->count; site++)
        if (site->sums[metric] > heaviest->sums[metric])
            heaviest = site;
    return heaviest;
}
