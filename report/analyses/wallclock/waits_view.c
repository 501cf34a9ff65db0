/* Blocked time by the call that blocked and its caller. */
#include "report/analyses/wallclock/waits.h"
#include "report/keys.h"

#define SCREENFUL 15

/* Numbers the places alike in every metric. */
static uint32_t number_of(struct keys *keys, struct keys *callers, const struct hotspot *place)
{
    uint32_t caller = keys_number(callers, (struct key){.text = place->is_call ? place->caller : nullptr});
    return keys_number(keys, (struct key){place->name, {place->kind, caller}});
}

/* The amount of another metric at each of the places, or nullptr on failure. */
static double *amounts_at(const struct waits *waits, const char *metric)
{
    struct pool *pool = waits->scope->pool;
    const struct waits *other = waits_of(waits->scope, metric, true);
    if (!other)
        return nullptr;
    struct keys keys = {.pool = pool}, callers = {.pool = pool};
    double *by_number = POOL_NEW(pool, double, waits->places->count + other->places->count);
    double *amounts = POOL_NEW(pool, double, waits->places->count);
    for (size_t i = 0; i < other->places->count; i++)
        by_number[number_of(&keys, &callers, &other->places->spots[i])] += other->places->spots[i].amount;
    for (size_t i = 0; i < waits->places->count; i++) {
        double *amount = &by_number[number_of(&keys, &callers, &waits->places->spots[i])];
        amounts[i] = *amount;
        *amount = 0;
    }
    return amounts;
}

static struct table *create_table(struct scope *scope)
{
    static const struct column columns[] = {
        {"kind", UNIT_TEXT},         {"called_by", UNIT_TEXT},     {"label", UNIT_TEXT},
        {"time", UNIT_SECONDS},      {"share", UNIT_SHARE},        {"count", UNIT_COUNT},
        {"time_each", UNIT_SECONDS}, {"unfinished", UNIT_SECONDS}, {}};
    static const struct field before[] = {
        {"share", "%", LOOK_PLAIN, 0}, {"time", "Blocked", LOOK_PLAIN, 0}, {}};
    static const struct field after[] = {{"count", "Times", LOOK_PLAIN, 3},
                                         {"time_each", "Each", LOOK_PLAIN, 6},
                                         {"unfinished", "Unfinished", LOOK_PLAIN, 1},
                                         {"kind", "Kind", LOOK_PLAIN, 7},
                                         {"label", "Wait", LOOK_NAME, 0},
                                         {"file", "Where", LOOK_PLACE, 1},
                                         {}};
    struct table *table = table_create(scope->pool, "waits", nullptr);
    view_add_function_columns(table);
    table_add_columns(table, columns);
    view_add_spread_columns(table, scope, "time");
    view_lay_out(table, scope, before, "time", after);
    return table;
}

/* A filter may name the call or its caller. */
static bool is_wanted(const struct scope *scope, const struct hotspot *place)
{
    bool wanted = scope->wanted[place->function];
    for (size_t i = 0; !wanted && place->caller && i < scope->profile->function_count; i++)
        wanted = scope->wanted[i] && scope->profile->functions[i].name == place->caller;
    return wanted;
}

static int add_notes(struct table *table, struct scope *scope, const struct scope *wall)
{
    const struct scope *preempted = scope_in_named(scope, "preempted_time"),
                       *idle = scope_in_named(scope, "idle_time");
    if (!preempted || !idle)
        return -1;
    table_note(table, "Shares are of %s of wall time, in which threads were also preempted for %s.",
               say_seconds(wall->total).text, say_seconds(preempted->total).text);
    if (idle->total > 0.01 * wall->total)
        table_note(
            table,
            "Left out: %s in which libraries' own threads and waiting parents slept; see --metric idle_time.",
            say_seconds(idle->total).text);
    return 0;
}

static struct table *build(struct scope *scope)
{
    if (!has_waits(scope))
        return create_table(scope);
    const struct waits *waits = waits_of(scope, "blocked_time", scope->query.for_people);
    const struct scope *wall = waits ? scope_in_named(scope, "wall_time") : nullptr;
    const double *counts = wall ? amounts_at(waits, "blocked_count") : nullptr;
    const double *unfinished = counts ? amounts_at(waits, "unfinished_wait_time") : nullptr;
    if (!unfinished)
        return nullptr;
    struct table *table = create_table(waits->scope);
    for (size_t i = 0; i < waits->places->count; i++) {
        const struct hotspot *place = &waits->places->spots[i];
        if (!is_wanted(scope, place))
            continue;
        struct profile_function function = scope->profile->functions[place->function];
        function.name = place->name;
        view_put_function(table, scope->profile, &function, place->file, place->line);
        table_text(table, wait_kind_of(place)->name);
        table_text(table, place->caller);
        table_text(table, hotspot_label(scope->pool, place, LABEL_WIDTH));
        table_number(table, place->amount);
        table_number(table, share_of(place->amount, wall->total));
        table_number(table, counts[i]);
        table_number(table, share_of(place->amount, counts[i]));
        table_number(table, scope->query.for_people ? if_known(unfinished[i]) : unfinished[i]);
        view_put_spread(table, waits->scope, place->spread);
    }
    view_title(table, waits->scope, "Waits");
    view_keep_top(table, scope_top(scope, SCREENFUL));
    return add_notes(table, scope, wall) < 0 ? nullptr : table;
}

const struct view waits_view = {"waits", TAKES_THREADS | TAKES_CODE, build};
