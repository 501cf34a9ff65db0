/* Each rank's or thread's metrics and counts, side by side. */
#include <math.h>

#include "report/analyses/counters/counters.h"

#define SCREENFUL 20

static const struct field leading_fields[] = {
    {"rank", "Rank", LOOK_PLAIN, 0},
    {"thread", "Thread", LOOK_PLAIN, 0},
    {"cpu_time", "CPU", LOOK_PLAIN, 0},
    {"counted_share", "Counted", LOOK_PLAIN, 0},
};

/* On a narrow page the last go first: the events, and then the later metrics. */
static struct table *create_table(struct pool *pool, const struct counts *counts, bool by_thread)
{
    struct table *table = table_create(pool, by_thread ? "counter_threads" : "counter_ranks", nullptr);
    table_add_column(table, "rank", UNIT_INDEX);
    if (by_thread)
        table_add_column(table, "thread", UNIT_INDEX);
    table_add_column(table, "host", UNIT_TEXT);
    table_add_column(table, "cpu_time", UNIT_SECONDS);
    table_add_column(table, "counted_share", UNIT_SHARE);
    struct field *fields = nullptr;
    size_t count = 0;
    for (size_t i = 0; i < sizeof leading_fields / sizeof *leading_fields; i++)
        if (table_find(table, leading_fields[i].column) >= 0)
            *POOL_APPEND(pool, fields, count) = leading_fields[i];
    for (size_t i = 0; i < counts->item_count; i++) {
        const struct counted_item *item = &counts->items[i];
        const char *name =
            table_find(table, item->name) < 0 ? item->name : pool_printf(pool, "%s_event", item->name);
        table_add_column(table, name, counters_column_unit(item->unit));
        const char *title = item->unit == FORMULA_BYTES_PER_SECOND ? pool_printf(pool, "%s/s", name) : name;
        *POOL_APPEND(pool, fields, count) = (struct field){name, title, LOOK_PLAIN, (int)i};
    }
    *POOL_APPEND(pool, fields, count) = (struct field){};
    table->layout = fields;
    return table;
}

static struct table *build(struct scope *scope, bool by_thread)
{
    const struct counts *counts = by_thread ? counts_by_thread(scope) : counts_by_rank(scope);
    if (!counts)
        return nullptr;
    struct table *table = create_table(scope->pool, counts, by_thread);
    struct estimate *estimates = POOL_NEW(scope->pool, struct estimate, counts->item_count);
    bool multiplexed = false;
    for (const struct counted *member = counts->members; member < counts->members + counts->member_count;
         member++) {
        counts_evaluate(counts, member, estimates);
        struct estimate least = {.counted = NAN};
        for (size_t i = 0; i < counts->item_count; i++)
            least.counted = fmin(least.counted, estimates[i].counted);
        multiplexed |= is_multiplexed(least);
        table_number(table, member->rank->rank);
        if (by_thread)
            table_number(table, member->thread);
        table_text(table, scope->profile->nodes[member->rank->node].name);
        table_number(table, member->cpu_time);
        table_number(table, scope->query.for_people && !is_multiplexed(least) ? NAN : least.counted);
        for (size_t i = 0; i < counts->item_count; i++)
            table_number(table, estimates[i].value);
    }
    size_t top = scope_top(scope, SCREENFUL);
    bool is_cut = table_rows(table) > top;
    if (is_cut)
        table_sort(table, "cpu_time");
    view_keep_top(table, top);
    if (multiplexed)
        table_note(table, "Multiplexed: an event had a counter for as little as the share under Counted, and "
                          "is scaled up to the whole time.");
    counters_finish(table, scope, counts,
                    pool_printf(scope->pool, "Counters by %s%s", by_thread ? "thread" : "rank",
                                is_cut ? ", busiest first" : ""));
    return table;
}

static struct table *build_ranks(struct scope *scope)
{
    return build(scope, false);
}

static struct table *build_threads(struct scope *scope)
{
    return build(scope, true);
}

const struct view counter_ranks_view = {"counter-ranks", TAKES_THREADS, build_ranks};
const struct view counter_threads_view = {"counter-threads", TAKES_THREADS, build_threads};
