#include "report/analyses/counters/counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/event_plan.h"
#include "report/keys.h"

/* An event that missed more of a member's CPU time, as when some nodes lack it, has no total there. */
#define LEAST_COVERAGE 0.95
/* Events that took turns can disagree by this much, and a share then lie beyond its bounds. */
#define SHARE_TOLERANCE 0.05

enum role { COUNT, ENABLED_TIME, WAITING_TIME, FORMULA, OTHER };

struct event_sums {
    double of[FORMULA];
};

struct formula_entry {
    uint64_t place;
    const char *text;
};

struct reader {
    struct scope *scope;
    bool by_thread;
    enum role *role_of; /* for each quantity */
    uint32_t *event_of; /* for each subject: its place among `events` plus one, or 0 */
    bool *is_formula;   /* for each subject */
    struct keys events; /* the first is cpu_time */
    struct formula_entry *formulas;
    size_t formula_count;
    struct counted **of_rank; /* for each selected rank: one member, or one for each thread */
};

static enum role role_of(const struct profile_quantity *quantity)
{
    static const char *const names[] = {"count", "enabled_time", "waiting_time"};
    for (enum role role = 0; role < FORMULA; role++)
        if (!strcmp(quantity->ledger, LEDGER_COUNTERS) && !strcmp(quantity->name, names[role]))
            return role;
    return strcmp(quantity->ledger, LEDGER_FORMULAS) == 0 ? FORMULA : OTHER;
}

static size_t members_of(const struct reader *reader, const struct profile_rank *rank)
{
    return reader->by_thread ? rank->rows[DETAIL_THREADS].count : 1;
}

static void learn_name(struct reader *reader, const struct profile_entry *entry)
{
    enum role role = reader->role_of[entry->quantity];
    const char *name = reader->scope->profile->subjects[entry->subject].name;
    if (role < FORMULA && !reader->event_of[entry->subject])
        reader->event_of[entry->subject] = keys_number(&reader->events, (struct key){.text = name}) + 1;
    if (role == FORMULA && !reader->is_formula[entry->subject]) {
        reader->is_formula[entry->subject] = true;
        *POOL_APPEND(reader->scope->pool, reader->formulas, reader->formula_count) =
            (struct formula_entry){entry->number, name};
    }
}

static void read_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct reader *reader = argument;
    struct scope *scope = reader->scope;
    const struct profile_rank *rank = scope->ranks[index];
    const struct profile_entry *end = details->entries + details->entry_count;
    for (const struct profile_entry *entry = details->entries; entry < end; entry++)
        learn_name(reader, entry);

    size_t count = members_of(reader, rank), width = reader->events.count;
    struct counted *members = reader->of_rank[index] = POOL_NEW(scope->pool, struct counted, count);
    struct event_sums *sums = POOL_NEW(scope->pool, struct event_sums, count * width);
    double elapsed = span_seconds(rank->start + rank->paused_time, rank->end);
    for (uint32_t i = 0; i < count; i++)
        members[i] = (struct counted){rank, i, 0, elapsed, width, sums + i * width};
    for (const struct profile_entry *entry = details->entries; entry < end; entry++) {
        enum role role = reader->role_of[entry->quantity];
        size_t member = reader->by_thread ? entry->thread : 0;
        if (role < FORMULA && member < count && scope_has_thread(scope, entry->thread))
            members[member].sums[reader->event_of[entry->subject] - 1].of[role] += (double)entry->amount;
    }
}

static void gather_members(const struct reader *reader, struct counts *counts)
{
    struct scope *scope = reader->scope;
    struct counted *whole = &counts->whole;
    whole->width = reader->events.count;
    whole->sums = POOL_NEW(scope->pool, struct event_sums, whole->width);
    uint64_t start = UINT64_MAX, end = 0;
    double paused = 0;
    for (size_t i = 0; i < scope->rank_count; i++) {
        const struct profile_rank *rank = scope->ranks[i];
        start = rank->start < start ? rank->start : start;
        end = rank->end > end ? rank->end : end;
        paused += to_seconds((double)rank->paused_time) / (double)scope->rank_count;
        for (struct counted *member = reader->of_rank[i];
             member < reader->of_rank[i] + members_of(reader, rank); member++) {
            member->cpu_time = to_seconds(member->sums[0].of[ENABLED_TIME]);
            whole->cpu_time += member->cpu_time;
            for (size_t event = 0; event < member->width; event++)
                for (enum role role = 0; role < FORMULA; role++)
                    whole->sums[event].of[role] += member->sums[event].of[role];
            if (member->cpu_time > 0)
                *POOL_APPEND(scope->pool, counts->members, counts->member_count) = *member;
        }
    }
    whole->elapsed = fmax(span_seconds(start, end) - paused, 0);
}

static int compare_formulas(const void *left, const void *right)
{
    const struct formula_entry *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place) ?: strcmp(a->text, b->text);
}

/* Its text is "NAME|UNIT|FORMULA". */
static void add_formula(struct pool *pool, struct counts *counts, const char *text)
{
    char *formula = pool_printf(pool, "%s", text);
    const char *name = strsep(&formula, "|"), *unit = strsep(&formula, "|");
    if (!formula)
        return;
    size_t place = 0;
    while (place < counts->item_count && strcmp(counts->items[place].name, name) != 0)
        place++;
    if (place == counts->item_count)
        *POOL_APPEND(pool, counts->items, counts->item_count) =
            (struct counted_item){.name = name, .unit = formula_unit_named(unit) % FORMULA_UNIT_COUNT};
    struct counted_item *item = &counts->items[place];
    *POOL_APPEND(pool, item->formulas, item->formula_count) = formula;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct counted_item *)left)->name, ((const struct counted_item *)right)->name);
}

static void list_items(struct reader *reader, struct counts *counts)
{
    struct pool *pool = reader->scope->pool;
    if (reader->formula_count)
        qsort(reader->formulas, reader->formula_count, sizeof *reader->formulas, compare_formulas);
    for (size_t i = 0; i < reader->formula_count; i++)
        add_formula(pool, counts, reader->formulas[i].text);
    counts->metric_count = counts->item_count;
    for (size_t i = 1; i < reader->events.count; i++)
        *POOL_APPEND(pool, counts->items, counts->item_count) =
            (struct counted_item){.name = reader->events.keys[i].text, .unit = FORMULA_COUNT, .event = i};
    if (counts->item_count)
        qsort(counts->items + counts->metric_count, counts->item_count - counts->metric_count,
              sizeof *counts->items, compare_names);
}

static const struct counts *read_counts(struct scope *scope, bool by_thread)
{
    const struct profile *profile = scope->profile;
    struct pool *pool = scope->pool;
    struct reader reader = {.scope = scope,
                            .by_thread = by_thread,
                            .role_of = POOL_NEW(pool, enum role, profile->quantity_count),
                            .event_of = POOL_NEW(pool, uint32_t, profile->subject_count),
                            .is_formula = POOL_NEW(pool, bool, profile->subject_count),
                            .events = {.pool = pool},
                            .of_rank = POOL_NEW(pool, struct counted *, scope->rank_count)};
    keys_number(&reader.events, (struct key){.text = FORMULA_CPU_TIME});
    for (size_t i = 0; i < profile->quantity_count; i++)
        reader.role_of[i] = role_of(&profile->quantities[i]);
    if (scope_each_rank(scope, READ_ENTRIES, read_rank, &reader) < 0)
        return nullptr;
    struct counts *counts = POOL_NEW(pool, struct counts, 1);
    gather_members(&reader, counts);
    list_items(&reader, counts);
    return counts;
}

const struct counts *counts_by_rank(struct scope *scope)
{
    return scope->counts = scope->counts ?: read_counts(scope, false);
}

const struct counts *counts_by_thread(struct scope *scope)
{
    return read_counts(scope, true);
}

static struct estimate estimate_event(const struct counted *member, size_t event)
{
    const double *sums = event < member->width ? member->sums[event].of : nullptr;
    if (!sums || !(sums[ENABLED_TIME] > 0) ||
        to_seconds(sums[ENABLED_TIME]) < LEAST_COVERAGE * member->cpu_time)
        return (struct estimate){NAN, NAN};
    return (struct estimate){sums[COUNT], 1 - sums[WAITING_TIME] / sums[ENABLED_TIME]};
}

struct evaluation {
    const struct counts *counts;
    const struct counted *member;
    const struct estimate *estimates;
    size_t metric; /* only those before it are known */
    double counted;
};

static double operand(void *argument, const char *name)
{
    struct evaluation *evaluation = argument;
    const struct counts *counts = evaluation->counts;
    if (!formula_name_is_event(name))
        return strcmp(name, FORMULA_ELAPSED) == 0 ? evaluation->member->elapsed
                                                  : evaluation->member->cpu_time;
    for (size_t i = 0; i < counts->item_count; i++)
        if (i < evaluation->metric
                ? strcmp(name, counts->items[i].name) == 0
                : i >= counts->metric_count && strcasecmp(name, counts->items[i].name) == 0) {
            evaluation->counted = fmin(evaluation->counted, evaluation->estimates[i].counted);
            return evaluation->estimates[i].value;
        }
    return NAN;
}

static double within_bounds(double value, enum formula_unit unit)
{
    if (unit == FORMULA_SHARE)
        return fabs(value - 0.5) <= 0.5 + SHARE_TOLERANCE ? fmin(fmax(value, 0), 1) : NAN;
    return unit == FORMULA_NUMBER || value >= 0 ? value : NAN;
}

void counts_evaluate(const struct counts *counts, const struct counted *member, struct estimate *estimates)
{
    for (size_t i = counts->metric_count; i < counts->item_count; i++)
        estimates[i] = estimate_event(member, counts->items[i].event);
    for (size_t i = 0; i < counts->metric_count; i++) {
        const struct counted_item *metric = &counts->items[i];
        estimates[i] = (struct estimate){NAN, NAN};
        for (size_t k = 0; k < metric->formula_count && isnan(estimates[i].value); k++) {
            struct evaluation evaluation = {counts, member, estimates, i, 1};
            struct error of_a_later_release;
            double value = NAN;
            formula_evaluate(metric->formulas[k], operand, &evaluation, &value, &of_a_later_release);
            if (!isnan(value = within_bounds(value, metric->unit)))
                estimates[i] = (struct estimate){value, evaluation.counted};
        }
    }
}

struct estimate counts_metric(struct scope *scope, const struct counts *counts, const char *name)
{
    struct estimate *estimates = POOL_NEW(scope->pool, struct estimate, counts->item_count);
    counts_evaluate(counts, &counts->whole, estimates);
    for (size_t i = 0; i < counts->metric_count; i++)
        if (strcmp(counts->items[i].name, name) == 0)
            return estimates[i];
    return (struct estimate){NAN, NAN};
}
