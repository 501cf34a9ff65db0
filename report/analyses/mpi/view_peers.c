/* Who sends to whom. There can be as many pairs as the square of the ranks, so it does not read the ledger
 * whole, and keeps only those that may yet be shown. */
#include <stdlib.h>

#include "report/analyses/mpi/mpi.h"

#define SCREENFUL 16
#define OTHER_PEERS UINT64_MAX

enum { MESSAGES, BYTES, FETCHES, FETCHED_BYTES, LATE_SENDER, LATE_RECEIVER, AMOUNT_COUNT };

static const struct column columns[] = {
    {"rank", UNIT_INDEX},
    {"peer", UNIT_INDEX},
    {"messages", UNIT_COUNT},
    {"bytes", UNIT_BYTES},
    {"fetches", UNIT_COUNT},
    {"fetched_bytes", UNIT_BYTES},
    {"late_sender_time", UNIT_SECONDS},
    {"late_receiver_time", UNIT_SECONDS},
    {"wait_time", UNIT_SECONDS},
    {},
};
#define FIRST_AMOUNT 2

static const struct field layout[] = {
    {"rank", "Rank", LOOK_PLAIN, 0},
    {"peer", "To", LOOK_PLAIN, 0},
    {"messages", "Messages", LOOK_PLAIN, 0},
    {"bytes", "Sent", LOOK_PLAIN, 0},
    {"fetched_bytes", "Fetched", LOOK_PLAIN, 1},
    {"wait_time", "Waited for it", LOOK_PLAIN, 0},
    {},
};

struct pair {
    uint64_t rank, peer;
    uint64_t amounts[AMOUNT_COUNT];
};

struct reading {
    struct scope *scope;
    int *amount_of; /* for each quantity, or -1 */
    struct pair *pairs;
    size_t count, room, top, hidden;
    double bytes;
};

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_peer(const void *left, const void *right)
{
    return compare(((const struct pair *)left)->peer, ((const struct pair *)right)->peer);
}

static int by_traffic(const void *left, const void *right)
{
    const struct pair *a = left, *b = right;
    return compare(b->amounts[BYTES] + b->amounts[FETCHED_BYTES], a->amounts[BYTES] + a->amounts[FETCHED_BYTES])
        ?: compare(a->rank, b->rank) ?: by_peer(a, b);
}

static void keep_top(struct reading *reading)
{
    qsort(reading->pairs, reading->count, sizeof *reading->pairs, by_traffic);
    if (reading->count > reading->top) {
        reading->hidden += reading->count - reading->top;
        reading->count = reading->top;
    }
}

/* Makes one of each peer's entries, from `first` on. */
static void join_entries(struct reading *reading, size_t first)
{
    struct pair *pairs = reading->pairs;
    qsort(pairs + first, reading->count - first, sizeof *pairs, by_peer);
    size_t end = first;
    for (size_t i = first; i < reading->count; i++) {
        if (end == first || pairs[end - 1].peer != pairs[i].peer)
            pairs[end++] = pairs[i];
        else
            for (int amount = 0; amount < AMOUNT_COUNT; amount++)
                pairs[end - 1].amounts[amount] += pairs[i].amounts[amount];
    }
    reading->count = end;
}

static void add_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct reading *reading = argument;
    struct scope *scope = reading->scope;
    size_t first = reading->count;
    for (const struct profile_entry *entry = details->entries;
         entry < details->entries + details->entry_count; entry++) {
        int amount = reading->amount_of[entry->quantity];
        if (amount < 0 || !scope_has_thread(scope, entry->thread))
            continue;
        if (reading->count == reading->room)
            *POOL_APPEND(scope->pool, reading->pairs, reading->room) = (struct pair){};
        struct pair *pair = &reading->pairs[reading->count++];
        *pair = (struct pair){scope->ranks[index]->rank,
                              *scope->profile->subjects[entry->subject].name ? OTHER_PEERS : entry->number,
                              {}};
        pair->amounts[amount] = entry->amount;
        reading->bytes += amount == BYTES || amount == FETCHED_BYTES ? (double)entry->amount : 0;
    }
    if (reading->count > first)
        join_entries(reading, first);
    if (reading->count / 2 > reading->top)
        keep_top(reading);
}

static int read_pairs(struct reading *reading)
{
    const struct profile *profile = reading->scope->profile;
    reading->amount_of = POOL_NEW(reading->scope->pool, int, profile->quantity_count);
    for (size_t i = 0; i < profile->quantity_count; i++) {
        reading->amount_of[i] = -1;
        for (int amount = 0; amount < AMOUNT_COUNT; amount++)
            if (!strcmp(profile->quantities[i].ledger, "mpi_peers") &&
                !strcmp(profile->quantities[i].name, columns[FIRST_AMOUNT + amount].name))
                reading->amount_of[i] = amount;
    }
    if (scope_each_rank(reading->scope, READ_ENTRIES, add_rank, reading) < 0)
        return -1;
    if (reading->count)
        keep_top(reading);
    return 0;
}

static struct table *build(struct scope *scope)
{
    struct reading reading = {.scope = scope, .top = scope_top(scope, SCREENFUL)};
    if (read_pairs(&reading) < 0)
        return nullptr;
    struct table *table = table_create(scope->pool, "mpi-peers", columns);
    bool has_others = false;
    for (const struct pair *pair = reading.pairs; pair < reading.pairs + reading.count; pair++) {
        has_others |= pair->peer == OTHER_PEERS;
        table_number(table, pair->rank);
        table_number(table, pair->peer == OTHER_PEERS ? if_known(0) : pair->peer);
        for (int i = 0; i < AMOUNT_COUNT; i++)
            table_number(table, i < LATE_SENDER ? pair->amounts[i] : to_seconds(pair->amounts[i]));
        table_number(table, to_seconds(pair->amounts[LATE_SENDER] + pair->amounts[LATE_RECEIVER]));
    }
    view_note_hidden(table, reading.hidden);
    if (has_others)
        table_note(table,
                   "A row with no peer joins those outside MPI_COMM_WORLD, or beyond the raw file's room.");
    table->layout = layout;
    table->chart =
        (struct chart){CHART_MATRIX, "peer", {"bytes", "messages", "wait_time", "fetched_bytes"}, "rank"};
    mpi_title(table, scope, pool_printf(scope->pool, "MPI peers: %s", say_bytes(reading.bytes).text));
    return table;
}

const struct view mpi_peers_view = {"mpi-peers", TAKES_THREADS, build};
