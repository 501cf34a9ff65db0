/* The heap by the function that called the allocator. */
#include <math.h>

#include "common/util.h"
#include "report/analyses/memory/holders.h"
#include "report/analyses/memory/memory.h"
#include "report/keys.h"

#define SCREENFUL 20

static const struct column columns[] = {
    {"allocated", UNIT_BYTES},
    {"at_peak", UNIT_BYTES},
    {"never_freed", UNIT_BYTES},
    {"allocations", UNIT_COUNT},
    {"growing", UNIT_BYTES},
    {"at_peak_share", UNIT_SHARE},
    {"own_function", UNIT_TEXT},
    {"own_file", UNIT_TEXT},
    {"own_line", UNIT_INDEX},
    {"label", UNIT_TEXT},
    {},
};

struct row {
    const struct holder *heaviest; /* which gives it its lines */
    double amounts[MEASURE_COUNT];
};

struct rows {
    struct row *list;
    size_t count;
    uint32_t *of_holder; /* PROFILE_NONE for one that the filters leave out */
};

/* What holds the most comes first, but a screenful should also have what allocates the most. */
static double weight_of(const double *amounts, const struct holders *holders)
{
    return fmax(share_of(amounts[AT_PEAK], holders->totals[AT_PEAK]),
                share_of(amounts[ALLOCATED], holders->totals[ALLOCATED]) / 4);
}

static uint32_t function_at(const struct profile *profile, uint32_t site)
{
    return site == PROFILE_NONE ? PROFILE_NONE : profile->sites[site].function;
}

static struct rows join_lines(struct scope *scope, const struct holders *holders)
{
    struct rows rows = {.list = POOL_NEW(scope->pool, struct row, holders->count),
                        .of_holder = POOL_NEW(scope->pool, uint32_t, holders->count)};
    struct keys keys = {.pool = scope->pool};
    for (size_t i = 0; i < holders->count; i++) {
        const struct holder *holder = &holders->list[i];
        uint32_t function = function_at(scope->profile, holder->call);
        uint32_t own = function_at(scope->profile, holder->own_call);
        rows.of_holder[i] = PROFILE_NONE;
        if (!scope->wanted[function] && (own == PROFILE_NONE || !scope->wanted[own]))
            continue;
        rows.of_holder[i] = keys_number(&keys, (struct key){.numbers = {function, own}});
        if (rows.of_holder[i] == rows.count)
            rows.list[rows.count++].heaviest = holder;
        struct row *row = &rows.list[rows.of_holder[i]];
        if (weight_of(holder->amounts, holders) > weight_of(row->heaviest->amounts, holders))
            row->heaviest = holder;
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
            row->amounts[measure] += holder->amounts[measure];
    }
    return rows;
}

static const struct tally *spread_over_ranks(struct scope *at_peak, const struct holders *holders,
                                             const struct rows *rows)
{
    uint32_t *vertex = POOL_NEW(at_peak->pool, uint32_t, at_peak->profile->point_count);
    uint32_t *parent = POOL_NEW(at_peak->pool, uint32_t, rows->count);
    for (size_t i = 0; i < at_peak->profile->point_count; i++)
        vertex[i] =
            holders->of_point[i] == PROFILE_NONE ? PROFILE_NONE : rows->of_holder[holders->of_point[i]];
    for (size_t i = 0; i < rows->count; i++)
        parent[i] = PROFILE_NONE;
    return scope_groups(at_peak, &(struct grouping){rows->count, rows->count, parent, nullptr, vertex});
}

static void put_row(struct table *table, const struct scope *scope, const struct holders *holders,
                    const struct row *row)
{
    const struct profile *profile = scope->profile;
    const struct profile_site *call = &profile->sites[row->heaviest->call];
    view_put_function(table, profile, &profile->functions[call->function], call->file, call->line);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        table_number(table, row->amounts[measure]);
    table_number(table, share_of(row->amounts[AT_PEAK], holders->totals[AT_PEAK]));
    bool has_own = row->heaviest->own_call != PROFILE_NONE;
    const struct profile_site *own = has_own ? &profile->sites[row->heaviest->own_call] : nullptr;
    table_text(table, own ? profile->functions[own->function].name : nullptr);
    table_text(table, own ? own->file : nullptr);
    table_number(table, if_known(own ? own->line : 0));
    table_text(table, holder_label(scope->pool, profile, row->heaviest, LABEL_WIDTH));
}

static void lay_out(struct table *table, const struct scope *scope, const struct holders *holders)
{
    static const struct field layout[] = {
        {"at_peak_share", "%", LOOK_PLAIN, 3},
        {"at_peak", "At peak", LOOK_PLAIN, 0},
        {"at_peak_max", "Max", LOOK_PLAIN, 5},
        {"at_peak_max_rank", "at rank", LOOK_PLAIN, 5},
        {"never_freed", "Never freed", LOOK_PLAIN, 0},
        {"allocated", "Allocated", LOOK_PLAIN, 0},
        {"allocations", "Blocks", LOOK_PLAIN, 2},
        {"label", "Function", LOOK_NAME, 0},
        {"file", "Where", LOOK_PLACE, 1},
        {},
    };
    struct field *fields = nullptr;
    size_t count = 0;
    for (const struct field *field = layout; field < layout + ARRAY_SIZE(layout); field++)
        if (scope->rank_count > 1 || !field->column || !strstr(field->column, "_max"))
            *POOL_APPEND(scope->pool, fields, count) = *field;
    table->layout = fields;
    const char *threads = scope->query.threads;
    table->title = pool_printf(scope->pool, "Heap of %s%s", say_measured_ranks(scope),
                               threads ? pool_printf(scope->pool, ", thread %s", threads) : "");
    if (!holders->count)
        return;
    table_note(table, "In all that was measured: %s at %s, %s never freed, %s allocated.",
               say_bytes(holders->totals[AT_PEAK]).text,
               scope->rank_count > 1 ? "the ranks' own peaks" : "the peak",
               say_bytes(holders->totals[NEVER_FREED]).text, say_bytes(holders->totals[ALLOCATED]).text);
    table_note(table, "Blocks of 32 KiB and more are exact; smaller ones are estimated from a sample.");
}

static struct table *build(struct scope *scope)
{
    const struct holders *holders = holders_of(scope, work_of_contexts(scope->pool, scope->profile));
    if (!holders)
        return nullptr;
    struct rows rows = join_lines(scope, holders);
    uint32_t metric = measure_metric(scope->profile, AT_PEAK);
    struct scope *at_peak = metric == PROFILE_NONE ? scope : scope_in_metric(scope, metric);
    const struct tally *tallies = nullptr;
    if (!at_peak || (!(scope->query.for_people && scope_pass_is_slow(scope)) &&
                     !(tallies = spread_over_ranks(at_peak, holders, &rows))))
        return nullptr;

    struct table *table = table_create(scope->pool, "memory", nullptr);
    view_add_function_columns(table);
    table_add_columns(table, columns);
    view_add_spread_columns(table, at_peak, "at_peak");
    double *weights = POOL_NEW(scope->pool, double, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        put_row(table, scope, holders, &rows.list[i]);
        bool has_spread = tallies && rows.list[i].amounts[AT_PEAK] > 0;
        view_put_spread(table, at_peak, has_spread ? &tallies[i].exclusive : nullptr);
        weights[i] = weight_of(rows.list[i].amounts, holders);
    }
    table_sort_by(table, weights);
    view_keep_top(table, scope_top(scope, SCREENFUL));
    lay_out(table, scope, holders);
    return table;
}

const struct view memory_view = {"memory", TAKES_THREADS | TAKES_CODE, build};
