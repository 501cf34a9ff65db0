/* One pass over the ranks' entries, which takes no time or memory for a region on a rank that lacks it. */
#include <math.h>
#include <string.h>

#include "common/regions.h"
#include "report/analyses/regions/regions.h"
#include "report/order.h"
#include "report/pauses.h"

enum amount { CALLS, ELAPSED, CPU_TIME, UNBEGUN, UNENDED, AMOUNT_COUNT };
static const char *const amount_names[AMOUNT_COUNT] = {"calls", "elapsed", "cpu_time", "unbegun", "unended"};

/* Welford's method. */
struct running {
    struct region_spread spread;
    double squares;
    size_t count; /* of the ranks, in the order of reading, that it has taken in */
};

struct gathering {
    struct region_totals totals;
    struct running elapsed, cpu_time;
    double of_rank[AMOUNT_COUNT];
    bool is_touched;
};

/* A rank that is lower than all read after it. */
struct low {
    size_t turn;
    uint32_t rank;
};

struct reading {
    struct scope *scope;
    int *amount_of;   /* for each quantity, or -1 */
    uint32_t *row_of; /* for each subject: its row plus one, or 0 */
    struct gathering *rows;
    size_t count;
    uint32_t *touched; /* the rows of the rank in hand */
    size_t turn;       /* how many ranks are done; they come by node, not by number */
    struct low *lows;
    size_t low_count;
};

static void add_equal(struct running *running, double amount, size_t how_many, uint32_t lowest_rank)
{
    struct region_spread *spread = &running->spread;
    if (!running->count || amount < spread->min ||
        (amount == spread->min && lowest_rank < spread->min_rank)) {
        spread->min = amount;
        spread->min_rank = lowest_rank;
    }
    if (!running->count || amount > spread->max ||
        (amount == spread->max && lowest_rank < spread->max_rank)) {
        spread->max = amount;
        spread->max_rank = lowest_rank;
    }
    double gap = amount - spread->mean, before = (double)running->count, weight = (double)how_many;
    running->count += how_many;
    running->squares += gap * gap * before * weight / (before + weight);
    spread->mean += gap * weight / (before + weight);
    spread->sum += amount * weight;
    spread->stddev = sqrt(running->squares / (double)running->count);
}

static uint32_t lowest_rank_since(const struct reading *reading, size_t turn)
{
    size_t first = 0;
    for (size_t last = reading->low_count - 1; first < last;) {
        size_t middle = (first + last) / 2;
        if (reading->lows[middle].turn < turn)
            first = middle + 1;
        else
            last = middle;
    }
    return reading->lows[first].rank;
}

/* For the ranks that were read since the region was last met. */
static void add_zeros(const struct reading *reading, struct gathering *row)
{
    size_t since = row->elapsed.count;
    if (since == reading->turn)
        return;
    uint32_t lowest = lowest_rank_since(reading, since);
    add_equal(&row->elapsed, 0, reading->turn - since, lowest);
    add_equal(&row->cpu_time, 0, reading->turn - since, lowest);
}

static void close_row(const struct reading *reading, struct gathering *row, uint32_t rank)
{
    add_zeros(reading, row);
    add_equal(&row->elapsed, to_seconds(row->of_rank[ELAPSED]), 1, rank);
    add_equal(&row->cpu_time, to_seconds(row->of_rank[CPU_TIME]), 1, rank);
    row->totals.calls += row->of_rank[CALLS];
    row->totals.unbegun += row->of_rank[UNBEGUN];
    row->totals.unended += row->of_rank[UNENDED];
    row->totals.rank_count += row->of_rank[CALLS] > 0;
    memset(row->of_rank, 0, sizeof row->of_rank);
    row->is_touched = false;
}

static uint32_t row_of(struct reading *reading, uint32_t subject)
{
    struct scope *scope = reading->scope;
    if (!reading->row_of[subject]) {
        *POOL_APPEND(scope->pool, reading->rows, reading->count) =
            (struct gathering){.totals.name = scope->profile->subjects[subject].name};
        reading->row_of[subject] = (uint32_t)reading->count;
    }
    return reading->row_of[subject] - 1;
}

static void add_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct reading *reading = argument;
    size_t touched = 0;
    for (const struct profile_entry *entry = details->entries;
         entry < details->entries + details->entry_count; entry++) {
        int amount = reading->amount_of[entry->quantity];
        if (amount < 0 || !scope_has_thread(reading->scope, entry->thread))
            continue;
        uint32_t number = row_of(reading, entry->subject);
        struct gathering *row = &reading->rows[number];
        if (!row->is_touched)
            reading->touched[touched++] = number;
        row->is_touched = true;
        double value = (double)entry->amount, *held = &row->of_rank[amount];
        *held = amount == ELAPSED ? fmax(*held, value) : *held + value;
    }
    uint32_t rank = reading->scope->ranks[index]->rank;
    for (size_t i = 0; i < touched; i++)
        close_row(reading, &reading->rows[reading->touched[i]], rank);
    while (reading->low_count && reading->lows[reading->low_count - 1].rank > rank)
        reading->low_count--;
    reading->lows[reading->low_count++] = (struct low){reading->turn++, rank};
}

/* Returns whether the profile has the ledger. */
static bool find_amounts(struct reading *reading)
{
    const struct profile *profile = reading->scope->profile;
    bool any = false;
    reading->amount_of = POOL_NEW(reading->scope->pool, int, profile->quantity_count);
    for (size_t i = 0; i < profile->quantity_count; i++) {
        reading->amount_of[i] = -1;
        for (int amount = 0; amount < AMOUNT_COUNT; amount++)
            if (!strcmp(profile->quantities[i].ledger, REGIONS_LEDGER) &&
                !strcmp(profile->quantities[i].name, amount_names[amount]))
                reading->amount_of[i] = amount;
        any |= reading->amount_of[i] >= 0;
    }
    return any;
}

const struct regions *regions_of(struct scope *scope)
{
    struct pool *pool = scope->pool;
    struct regions *regions = POOL_NEW(pool, struct regions, 1);
    struct reading reading = {.scope = scope};
    if (!find_amounts(&reading))
        return regions;
    reading.row_of = POOL_NEW(pool, uint32_t, scope->profile->subject_count);
    reading.touched = POOL_NEW(pool, uint32_t, scope->profile->subject_count);
    reading.lows = POOL_NEW(pool, struct low, scope->rank_count);
    if (scope_each_rank(scope, READ_ENTRIES, add_rank, &reading) < 0)
        return nullptr;

    double *weights = POOL_NEW(pool, double, reading.count);
    for (size_t i = 0; i < reading.count; i++) {
        struct gathering *row = &reading.rows[i];
        add_zeros(&reading, row);
        row->totals.elapsed = row->elapsed.spread;
        row->totals.cpu_time = row->cpu_time.spread;
        weights[i] = row->elapsed.spread.sum;
    }
    const uint32_t *order = order_by_weight(pool, weights, reading.count);
    regions->rows = POOL_NEW(pool, struct region_totals, reading.count);
    for (; regions->count < reading.count; regions->count++)
        regions->rows[regions->count] = reading.rows[order[regions->count]].totals;
    for (size_t i = 0; i < scope->rank_count; i++)
        regions->measured += measured_seconds(scope->ranks[i]);
    return regions;
}
