/* Each MPI function's totals. */
#include "report/analyses/mpi/mpi.h"
#include "report/ledger.h"

#define SCREENFUL 20

static const struct column columns[] = {
    {"function", UNIT_TEXT},
    {"calls", UNIT_COUNT},
    {"bytes", UNIT_BYTES},
    {"time", UNIT_SECONDS},
    {"wait_time", UNIT_SECONDS},
    {"share", UNIT_SHARE},
    {"ranks", UNIT_COUNT},
    {"time_mean", UNIT_SECONDS},
    {"time_max", UNIT_SECONDS},
    {"time_max_rank", UNIT_INDEX},
    {},
};

static const struct field layout[] = {
    {"function", "Function", LOOK_NAME, 0},
    {"calls", "Calls", LOOK_PLAIN, 0},
    {"bytes", "Bytes", LOOK_PLAIN, 0},
    {"time", "Time", LOOK_PLAIN, 0},
    {"wait_time", "Waiting", LOOK_PLAIN, 0},
    {"share", "%", LOOK_PLAIN, 1},
    {},
};

static struct table *build(struct scope *scope)
{
    static const char *const wanted[] = {
        [MPI_CALLS] = "calls", [MPI_BYTES] = "bytes", [MPI_TIME] = "time", [MPI_WAIT] = "wait_time", nullptr};
    const struct ledger *ledger = ledger_read(scope, "mpi_functions", wanted, BY_NAME);
    if (!ledger)
        return nullptr;
    struct table *table = table_create(scope->pool, "mpi", columns);
    for (const struct ledger_row *row = ledger->rows; row < ledger->rows + ledger->count; row++) {
        table_text(table, row->name);
        for (int i = MPI_CALLS; i <= MPI_WAIT; i++)
            table_number(table, row->sums[i]);
        table_number(table, share_of(row->sums[MPI_TIME], ledger->totals[MPI_TIME]));
        table_number(table, row->rank_count);
        table_number(table, row->sums[MPI_TIME] / (double)scope->rank_count);
        table_number(table, row->most[MPI_TIME]);
        table_number(table, row->most[MPI_TIME] ? row->most_rank[MPI_TIME] : if_known(0));
    }
    if (!ledger->count)
        table_note(table, "No calls were counted; " MPI_NEEDS ".");
    table_sort(table, "time");
    view_keep_top(table, scope_top(scope, SCREENFUL));
    view_lay_out(table, scope, layout, "time", (const struct field[]){{}});
    mpi_title(table, scope,
              pool_printf(scope->pool, "MPI functions: %s", say_seconds(ledger->totals[MPI_TIME]).text));
    return table;
}

const struct view mpi_view = {"mpi", TAKES_THREADS, build};
