/* Each sampled event: its total, how well it was sampled, and where most of it was. */
#include <math.h>

#include "common/event_plan.h"
#include "report/analyses/events/events.h"
#include "report/ledger.h"
#include "report/summary/summary.h"

enum { SAMPLES, ENABLED_TIME, WAITING_TIME };
static const char *const quantities[] = {"samples", "enabled_time", "waiting_time", nullptr};

static const struct column columns[] = {
    {"event", UNIT_TEXT},          {"count", UNIT_COUNT},   {"time", UNIT_SECONDS},
    {"ranks", UNIT_COUNT},         {"samples", UNIT_COUNT}, {"sampled_share", UNIT_SHARE},
    {"counted_share", UNIT_SHARE}, {"share", UNIT_SHARE},   {"label", UNIT_TEXT},
    {"file", UNIT_TEXT},           {"line", UNIT_INDEX},    {},
};

static const struct field layout[] = {
    {"event", "Event", LOOK_NAME, 0},
    {"count", "Count", LOOK_PLAIN, 0},
    {"time", "Time", LOOK_PLAIN, 0},
    {"samples", "Samples", LOOK_PLAIN, 3},
    {"sampled_share", "Sampled", LOOK_PLAIN, 2},
    {"counted_share", "Counted", LOOK_PLAIN, 1},
    {"share", "%", LOOK_PLAIN, 0},
    {"label", "Most in", LOOK_NAME, 0},
    {"file", "Where", LOOK_PLACE, 4},
    {},
};

static int put_event(struct table *table, struct scope *scope, const struct ledger_row *row)
{
    const struct hotspots *hotspots = hotspots_of(scope, true);
    if (!hotspots)
        return -1;
    const struct hotspot *top = hotspots->spots, *end = top + hotspots->count;
    while (top < end && top->kind == WORK_UNSAMPLED)
        top++;
    double counted =
        row->sums[WAITING_TIME] ? 1 - share_of(row->sums[WAITING_TIME], row->sums[ENABLED_TIME]) : 1;
    bool is_known = counted > 0;
    table_text(table, row->name);
    table_number(table, is_known && scope->unit == UNIT_COUNT ? scope->total : NAN);
    table_number(table, is_known && scope->unit == UNIT_SECONDS ? scope->total : NAN);
    table_number(table, row->rank_count);
    table_number(table, row->sums[SAMPLES]);
    table_number(table, 1 - share_of(hotspots->of_kind[WORK_UNSAMPLED], scope->total));
    table_number(table, scope->query.for_people && counted == 1 ? NAN : counted);
    table_number(table, top < end ? share_of(top->amount, scope->total) : NAN);
    table_text(table, top < end ? hotspot_label(scope->pool, top, LABEL_WIDTH) : nullptr);
    table_text(table, top < end ? top->file : nullptr);
    table_number(table, top < end ? if_known(top->line) : NAN);
    if (counted < 1)
        table_note(table, "%s was multiplexed: it had a counter for %s of the time, and is scaled up.",
                   row->name, say_share(counted).text);
    if (row->rank_count < scope->rank_count && !scope->query.threads)
        table_note(table, "%s was sampled in only %s of the ranks; the others count as 0.", row->name,
                   say_count(row->rank_count).text);
    return 0;
}

static struct table *build(struct scope *scope)
{
    const struct ledger *ledger = ledger_read(scope, LEDGER_EVENTS, quantities, BY_NAME);
    if (!ledger)
        return nullptr;
    struct table *table = table_create(scope->pool, "events", columns);
    for (uint32_t metric = 0; metric < scope->profile->metric_count; metric++)
        for (const struct ledger_row *row = ledger->rows; row < ledger->rows + ledger->count; row++) {
            if (strcmp(row->name, scope->profile->metrics[metric].name) != 0)
                continue;
            struct scope *in_event = scope_in_metric(scope, metric);
            if (!in_event || put_event(table, in_event, row) < 0)
                return nullptr;
        }
    table->layout = layout;
    view_title(table, scope, "Events");
    view_keep_top(table, scope_top(scope, SIZE_MAX));
    if (table_rows(table))
        table_note(table, "--metric %s shows its functions, call paths and lines.",
                   table_text_at(table, 0, "event"));
    return table;
}

const struct view events_view = {"events", TAKES_THREADS, build};
