#include "report/ledger.h"

#include <string.h>

#include "report/keys.h"

/* The sums of the rank that is being read. */
struct running {
    size_t rank; /* its place in scope.ranks, plus one */
    double sums[RAW_COLUMNS];
};

struct reading {
    struct scope *scope;
    unsigned key;
    int *column_of;   /* for each quantity, or -1 */
    double *scale_of; /* likewise */
    struct keys keys;
    struct ledger *ledger;
    struct running *running; /* for each row */
    size_t running_count;
};

static size_t row_of(struct reading *reading, size_t index, const struct profile_entry *entry)
{
    struct scope *scope = reading->scope;
    struct ledger_row row = {
        .name = reading->key & BY_NAME ? scope->profile->subjects[entry->subject].name : "",
        .number = reading->key & BY_NUMBER ? entry->number : 0,
        .rank = reading->key & BY_RANK ? scope->ranks[index] : nullptr,
        .thread = reading->key & BY_THREAD ? entry->thread : 0,
    };
    struct key key = {.numbers = {reading->key & BY_NAME ? entry->subject : 0, row.rank ? index : 0,
                                  row.thread, row.number, row.number >> 32}};
    size_t number = keys_number(&reading->keys, key);
    if (number == reading->ledger->count) {
        *POOL_APPEND(scope->pool, reading->ledger->rows, reading->ledger->count) = row;
        *POOL_APPEND(scope->pool, reading->running, reading->running_count) = (struct running){};
    }
    return number;
}

static void add_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct reading *reading = argument;
    uint32_t rank = reading->scope->ranks[index]->rank;
    for (const struct profile_entry *entry = details->entries;
         entry < details->entries + details->entry_count; entry++) {
        int column = reading->column_of[entry->quantity];
        if (column < 0 || !scope_has_thread(reading->scope, entry->thread))
            continue;
        size_t number = row_of(reading, index, entry);
        struct ledger_row *row = &reading->ledger->rows[number];
        struct running *running = &reading->running[number];
        if (running->rank != index + 1) {
            *running = (struct running){.rank = index + 1};
            row->rank_count++;
        }
        double amount = (double)entry->amount * reading->scale_of[entry->quantity];
        double sum = running->sums[column] += amount;
        row->sums[column] += amount;
        reading->ledger->totals[column] += amount;
        if (sum > row->most[column] || (sum == row->most[column] && rank < row->most_rank[column])) {
            row->most[column] = sum;
            row->most_rank[column] = rank;
        }
    }
}

const struct ledger *ledger_read(struct scope *scope, const char *name, const char *const *columns,
                                 unsigned key)
{
    const struct profile *profile = scope->profile;
    struct reading reading = {.scope = scope,
                              .key = key,
                              .column_of = POOL_NEW(scope->pool, int, profile->quantity_count),
                              .scale_of = POOL_NEW(scope->pool, double, profile->quantity_count),
                              .keys = {.pool = scope->pool},
                              .ledger = POOL_NEW(scope->pool, struct ledger, 1)};
    bool any = false;
    for (size_t i = 0; i < profile->quantity_count; i++) {
        const struct profile_quantity *quantity = &profile->quantities[i];
        reading.column_of[i] = -1;
        reading.scale_of[i] = strcmp(quantity->unit, "ns") == 0 ? to_seconds(1) : 1;
        for (int column = 0; column < RAW_COLUMNS && columns[column]; column++)
            if (strcmp(quantity->ledger, name) == 0 && strcmp(quantity->name, columns[column]) == 0)
                reading.column_of[i] = column;
        any |= reading.column_of[i] >= 0;
    }
    return any && scope_each_rank(scope, READ_ENTRIES, add_rank, &reading) < 0 ? nullptr : reading.ledger;
}
