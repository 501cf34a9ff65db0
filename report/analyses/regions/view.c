/* Each named region's calls and times, with their spread over ranks. */
#include <math.h>

#include "common/regions.h"
#include "report/analyses/regions/regions.h"

#define SCREENFUL 20
#define NAME_WIDTH 40

#define SPREAD_COLUMNS(name)                                                                                 \
    {name, UNIT_SECONDS}, {name "_mean", UNIT_SECONDS}, {name "_stddev", UNIT_SECONDS},                      \
        {name "_cv", UNIT_NUMBER}, {name "_min", UNIT_SECONDS}, {name "_max", UNIT_SECONDS},                 \
        {name "_min_rank", UNIT_INDEX},                                                                      \
    {                                                                                                        \
        name "_max_rank", UNIT_INDEX                                                                         \
    }

static const struct column columns[] = {
    {"region", UNIT_TEXT},   {"calls", UNIT_COUNT},     {"ranks", UNIT_COUNT},
    {"share", UNIT_SHARE},   SPREAD_COLUMNS("elapsed"), SPREAD_COLUMNS("cpu_time"),
    {"unbegun", UNIT_COUNT}, {"unended", UNIT_COUNT},   {},
};

static const struct field of_one_rank[] = {
    {"share", "%", LOOK_PLAIN, 0},      {"elapsed", "Elapsed", LOOK_PLAIN, 0},
    {"cpu_time", "CPU", LOOK_PLAIN, 1}, {"calls", "Calls", LOOK_PLAIN, 2},
    {"region", "Region", LOOK_NAME, 0}, {},
};

static const struct field of_ranks[] = {
    {"share", "%", LOOK_PLAIN, 0},
    {"elapsed_min", "Min", LOOK_PLAIN, 5},
    {"elapsed_mean", "Mean", LOOK_PLAIN, 0},
    {"elapsed_max", "Max", LOOK_PLAIN, 1},
    {"elapsed_max_rank", "at rank", LOOK_PLAIN, 1},
    {"cpu_time_mean", "CPU mean", LOOK_PLAIN, 2},
    {"cpu_time_max", "CPU max", LOOK_PLAIN, 4},
    {"calls", "Calls", LOOK_PLAIN, 3},
    {"region", "Region", LOOK_NAME, 0},
    {},
};

static void put_spread(struct table *table, const struct region_spread *spread)
{
    table_number(table, spread->sum);
    table_number(table, spread->mean);
    table_number(table, spread->stddev);
    table_number(table, share_of(spread->stddev, spread->mean));
    table_number(table, spread->min);
    table_number(table, spread->max);
    table_number(table, spread->min_rank);
    table_number(table, spread->max_rank);
}

static void note_unbalanced(struct table *table, const struct regions *regions)
{
    const struct region_totals *first = nullptr;
    size_t count = 0;
    for (const struct region_totals *row = regions->rows; row < regions->rows + regions->count; row++) {
        if (row->unbegun == 0 && row->unended == 0)
            continue;
        first = first ?: row;
        count++;
    }
    if (!first)
        return;
    double times = first->unended ?: first->unbegun;
    table_note(table, "'%s' was %s %s time%s%s%s.", text_cut(table->pool, first->name, NAME_WIDTH),
               first->unended ? "begun" : "ended", say_count(times).text, plural(times),
               first->unended ? " and not ended, so it lasts to its thread's end" : " where it was not open",
               count > 1
                   ? pool_printf(table->pool, "; %s regions in all are unbalanced", say_count(count).text)
                   : "");
}

static void note_hotspots(struct table *table, const struct scope *scope, const struct regions *regions)
{
    for (const struct region_totals *row = regions->rows; row < regions->rows + regions->count; row++) {
        const char *metric = pool_printf(table->pool, REGION_METRIC_PREFIX "%s", row->name);
        if (metric_named(scope->profile, metric) == PROFILE_NONE)
            continue;
        table_note(table, "For a region's own hotspots: --view functions --metric '%s'", metric);
        return;
    }
}

static struct table *build(struct scope *scope)
{
    const struct regions *regions = regions_of(scope);
    if (!regions)
        return nullptr;
    struct table *table = table_create(scope->pool, "regions", columns);
    for (const struct region_totals *row = regions->rows; row < regions->rows + regions->count; row++) {
        table_text(table, row->name);
        table_number(table, row->calls);
        table_number(table, row->rank_count);
        table_number(table, share_of(row->elapsed.sum, regions->measured));
        put_spread(table, &row->elapsed);
        put_spread(table, &row->cpu_time);
        table_number(table, row->unbegun);
        table_number(table, row->unended);
    }
    table->layout = scope->rank_count > 1 ? of_ranks : of_one_rank;
    view_title(table, scope, "Regions");
    view_keep_top(table, scope_top(scope, SCREENFUL));
    if (!regions->count)
        table_note(table, "The program named no region here; rankprof.h has the calls that do.");
    else if (scope->rank_count > 1)
        table_note(table, "Min, mean and max are of a rank's elapsed time, with the regions inside it.");
    note_unbalanced(table, regions);
    note_hotspots(table, scope, regions);
    return table;
}

const struct view regions_view = {"regions", TAKES_THREADS, build};
