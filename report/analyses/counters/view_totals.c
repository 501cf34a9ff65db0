/* Each metric and event over the whole selection, with its spread over the ranks. */
#include <math.h>

#include "report/analyses/counters/counters.h"

static const struct column columns[] = {
    {"name", UNIT_TEXT},
    {"kind", UNIT_TEXT},
    {"unit", UNIT_TEXT},
    {"value", UNIT_NUMBER},
    {"min", UNIT_NUMBER},
    {"mean", UNIT_NUMBER},
    {"max", UNIT_NUMBER},
    {"min_rank", UNIT_INDEX},
    {"max_rank", UNIT_INDEX},
    {"multiplexed", UNIT_INDEX},
    {"counted_share", UNIT_SHARE},
    {"formula", UNIT_TEXT},
    {},
};

/* Rows differ in their units, so for people the four numbers are text. */
#define FIRST_NUMBER 3
#define NUMBERS 4

static const struct field layout[] = {
    {"name", "Name", LOOK_NAME, 0},
    {"value", "Value", LOOK_PLAIN, 0},
    {"counted_share", "Counted", LOOK_PLAIN, 1},
    {"min", "Min", LOOK_PLAIN, 3},
    {"min_rank", "at rank", LOOK_PLAIN, 3},
    {"mean", "Mean", LOOK_PLAIN, 4},
    {"max", "Max", LOOK_PLAIN, 2},
    {"max_rank", "at rank", LOOK_PLAIN, 2},
    {"formula", "Formula", LOOK_CODE, 5},
    {},
};

struct spread {
    double min, sum, max, count;
    double min_rank, max_rank;
};

static struct spread *spreads_of(struct pool *pool, const struct counts *counts)
{
    struct spread *spreads = POOL_NEW(pool, struct spread, counts->item_count);
    struct estimate *estimates = POOL_NEW(pool, struct estimate, counts->item_count);
    for (const struct counted *rank = counts->members; rank < counts->members + counts->member_count;
         rank++) {
        counts_evaluate(counts, rank, estimates);
        for (size_t i = 0; i < counts->item_count; i++) {
            struct spread *spread = &spreads[i];
            double value = estimates[i].value;
            if (isnan(value))
                continue;
            if (!spread->count || value < spread->min)
                spread->min = value, spread->min_rank = rank->rank->rank;
            if (!spread->count || value > spread->max)
                spread->max = value, spread->max_rank = rank->rank->rank;
            spread->sum += value;
            spread->count++;
        }
    }
    return spreads;
}

static void put_item(struct table *table, const struct scope *scope, const struct counted_item *item,
                     struct estimate whole, struct spread spread)
{
    bool for_people = scope->query.for_people;
    if (!spread.count || (for_people && scope->rank_count == 1))
        spread = (struct spread){NAN, NAN, NAN, NAN, NAN, NAN};
    table_text(table, item->name);
    table_text(table, item->formula_count ? "metric" : "event");
    table_text(table, formula_unit_names[item->unit]);
    const double numbers[NUMBERS] = {whole.value, spread.min, spread.sum / spread.count, spread.max};
    for (size_t i = 0; i < NUMBERS; i++)
        if (!for_people)
            table_number(table, numbers[i]);
        else if (isnan(numbers[i]))
            table_text(table, i ? nullptr : "-");
        else
            table_text(table, pool_printf(table->pool, "%s%s", is_multiplexed(whole) ? "~" : "",
                                          counters_say(table->pool, numbers[i], item->unit)));
    table_number(table, spread.min_rank);
    table_number(table, spread.max_rank);
    table_number(table, isnan(whole.value) ? (double)NAN : is_multiplexed(whole));
    table_number(table, for_people && !is_multiplexed(whole) ? NAN : whole.counted);
    table_text(table, item->formula_count ? item->formulas[0] : nullptr);
}

static struct table *build(struct scope *scope)
{
    const struct counts *counts = counts_by_rank(scope);
    if (!counts)
        return nullptr;
    struct table *table = table_create(scope->pool, "counters", columns);
    for (size_t i = FIRST_NUMBER; scope->query.for_people && i < FIRST_NUMBER + NUMBERS; i++)
        table->columns[i].unit = UNIT_TEXT;
    struct estimate *whole = POOL_NEW(scope->pool, struct estimate, counts->item_count);
    counts_evaluate(counts, &counts->whole, whole);
    const struct spread *spreads = spreads_of(scope->pool, counts);
    bool multiplexed = false, partial = false;
    for (size_t i = 0; i < counts->item_count; i++) {
        put_item(table, scope, &counts->items[i], whole[i], spreads[i]);
        multiplexed |= is_multiplexed(whole[i]);
        partial |= i >= counts->metric_count && isnan(whole[i].value);
    }
    table->layout = layout;
    view_keep_top(table, scope_top(scope, SIZE_MAX));
    if (multiplexed)
        table_note(table,
                   "~ Multiplexed: the events took turns on the counters, and are scaled up to the whole "
                   "time. Fewer sets give exact counts.");
    if (partial)
        table_note(table, "An event that some ranks or threads did not count has no total.");
    struct quality uncounted = {};
    quality_add_uncounted(scope, false, &uncounted);
    for (size_t i = 0; i < uncounted.gap_count; i++)
        table_note(table, "Note: %s.", uncounted.gaps[i]);
    counters_finish(table, scope, counts, "Counters");
    return table;
}

const struct view counters_view = {"counters", TAKES_THREADS, build};
