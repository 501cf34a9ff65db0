/* The places from which MPI is called. */
#include "report/analyses/mpi/mpi.h"

#define SCREENFUL 20

static const struct column columns[] = {
    {"function", UNIT_TEXT},
    {"called_by", UNIT_TEXT},
    {"module", UNIT_TEXT},
    {"file", UNIT_TEXT},
    {"line", UNIT_INDEX},
    {"calls", UNIT_COUNT},
    {"bytes", UNIT_BYTES},
    {"time", UNIT_SECONDS},
    {"wait_time", UNIT_SECONDS},
    {"late_sender_time", UNIT_SECONDS},
    {"late_receiver_time", UNIT_SECONDS},
    {"collective_wait_time", UNIT_SECONDS},
    {"tiny_messages", UNIT_COUNT},
    {"share", UNIT_SHARE},
    {},
};

static const struct field layout[] = {
    {"function", "Function", LOOK_NAME, 0},
    {"calls", "Calls", LOOK_PLAIN, 0},
    {"bytes", "Bytes", LOOK_PLAIN, 2},
    {"time", "Time", LOOK_PLAIN, 0},
    {"wait_time", "Waiting", LOOK_PLAIN, 0},
    {"share", "%", LOOK_PLAIN, 3},
    {"called_by", "Called by", LOOK_NAME, 0},
    {"file", "Where", LOOK_PLACE, 1},
    {},
};

static struct table *build(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    const struct mpi_sites *sites = mpi_sites_of(scope, work_of_contexts(scope->pool, profile));
    if (!sites)
        return nullptr;
    struct table *table = table_create(scope->pool, "mpi-sites", columns);
    for (const struct mpi_site *site = sites->sites; site < sites->sites + sites->count; site++) {
        bool has_caller = site->caller != PROFILE_NONE;
        if (!scope->wanted[site->spot.function] && !(has_caller && scope->wanted[site->caller]))
            continue;
        table_text(table, site->spot.name);
        table_text(table, site->spot.caller);
        table_text(table, has_caller ? module_name(profile, &profile->functions[site->caller]) : nullptr);
        table_text(table, site->spot.file);
        table_number(table, if_known(site->spot.line));
        for (int i = 0; i < MPI_METRIC_COUNT; i++)
            table_number(table, site->sums[i]);
        table_number(table, share_of(site->sums[MPI_TIME], sites->totals[MPI_TIME]));
    }
    table_sort(table, "time");
    view_keep_top(table, scope_top(scope, SCREENFUL));
    table->layout = layout;
    mpi_title(table, scope,
              pool_printf(scope->pool, "MPI call sites: %s", say_seconds(sites->totals[MPI_TIME]).text));
    return table;
}

const struct view mpi_sites_view = {"mpi-sites", TAKES_THREADS | TAKES_CODE, build};
