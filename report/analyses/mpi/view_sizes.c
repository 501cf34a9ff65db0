/* How large each function's messages are, by powers of two. */
#include <stdlib.h>

#include "report/analyses/mpi/mpi.h"
#include "report/ledger.h"
#include "report/order.h"

#define SCREENFUL 24

enum { MESSAGES, BYTES };

static const struct column columns[] = {
    {"function", UNIT_TEXT},     {"min_size", UNIT_BYTES},
    {"max_size", UNIT_BYTES},    {"messages", UNIT_COUNT},
    {"bytes", UNIT_BYTES},       {"messages_share", UNIT_SHARE},
    {"bytes_share", UNIT_SHARE}, {},
};

static const struct field layout[] = {
    {"function", "Function", LOOK_NAME, 0},
    {"max_size", "Up to", LOOK_PLAIN, 0},
    {"messages", "Messages", LOOK_PLAIN, 0},
    {"messages_share", "%", LOOK_PLAIN, 1},
    {"bytes", "Bytes", LOOK_PLAIN, 0},
    {"bytes_share", "%", LOOK_PLAIN, 1},
    {},
};

static int by_function_and_size(const void *left, const void *right)
{
    const struct ledger_row *a = left, *b = right;
    return strcmp(a->name, b->name) ?: (a->number > b->number) - (a->number < b->number);
}

/* The rows that matter most, for their number or for their bytes, in the order of a histogram. */
static struct ledger_row *choose_rows(struct pool *pool, const struct ledger *ledger, size_t count)
{
    double *weights = POOL_NEW(pool, double, ledger->count);
    for (size_t i = 0; i < ledger->count; i++)
        for (int column = MESSAGES; column <= BYTES; column++)
            weights[i] += ledger->rows[i].sums[column] / (ledger->totals[column] + 1);
    const uint32_t *order = order_by_weight(pool, weights, ledger->count);
    struct ledger_row *rows = POOL_NEW(pool, struct ledger_row, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = ledger->rows[order[i]];
    qsort(rows, count, sizeof *rows, by_function_and_size);
    return rows;
}

static struct table *build(struct scope *scope)
{
    static const char *const wanted[] = {"messages", "bytes", nullptr};
    const struct ledger *ledger = ledger_read(scope, "mpi_sizes", wanted, BY_NAME | BY_NUMBER);
    if (!ledger)
        return nullptr;
    size_t top = scope_top(scope, SCREENFUL), count = top < ledger->count ? top : ledger->count;
    const struct ledger_row *rows = choose_rows(scope->pool, ledger, count);
    struct table *table = table_create(scope->pool, "mpi-sizes", columns);
    for (const struct ledger_row *row = rows; row < rows + count; row++) {
        uint64_t least = row->number ? row->number / 2 + 1 : 0;
        table_text(table, row->name);
        table_number(table, least);
        table_number(table, row->number);
        table_number(table, row->sums[MESSAGES]);
        table_number(table, row->sums[BYTES]);
        table_number(table, share_of(row->sums[MESSAGES], ledger->totals[MESSAGES]));
        table_number(table, share_of(row->sums[BYTES], ledger->totals[BYTES]));
    }
    view_note_hidden(table, ledger->count - count);
    table->layout = layout;
    table->chart = (struct chart){CHART_BARS, .x = "max_size", .values = {"messages", "bytes"}};
    mpi_title(table, scope,
              pool_printf(scope->pool, "MPI message sizes: %s", say_bytes(ledger->totals[BYTES]).text));
    return table;
}

const struct view mpi_sizes_view = {"mpi-sizes", TAKES_THREADS, build};
