/* Parallel regions, longest first, and the time outside them. */
#include <math.h>

#include "report/analyses/openmp/openmp.h"
#include "report/analyses/openmp/parallel_regions.h"

#define SCREENFUL 20

static const struct column columns[] = {{"opened_by", UNIT_TEXT},
                                        {"instances", UNIT_COUNT},
                                        {"threads", UNIT_NUMBER},
                                        {"elapsed", UNIT_SECONDS},
                                        {"share", UNIT_SHARE},
                                        {"work", UNIT_SECONDS},
                                        {"barrier_wait", UNIT_SECONDS},
                                        {"imbalance", UNIT_SECONDS},
                                        {"lock_wait", UNIT_SECONDS},
                                        {"efficiency", UNIT_SHARE},
                                        {}};

static const struct field layout[] = {
    {"elapsed", "Elapsed", LOOK_PLAIN, 0},     {"share", "%", LOOK_PLAIN, 2},
    {"instances", "Instances", LOOK_PLAIN, 1}, {"threads", "Threads", LOOK_PLAIN, 3},
    {"work", "Work", LOOK_PLAIN, 0},           {"barrier_wait", "Barriers", LOOK_PLAIN, 0},
    {"imbalance", "Imbalance", LOOK_PLAIN, 0}, {"lock_wait", "Locks", LOOK_PLAIN, 4},
    {"function", "Region", LOOK_NAME, 0},      {"file", "Where", LOOK_PLACE, 0},
    {"opened_by", "Opened by", LOOK_NAME, 5},  {}};

static void put_region(struct table *table, const struct scope *scope, const struct parallel_regions *regions,
                       const struct parallel_region *region)
{
    const double *amounts = region->amounts;
    /* Only the thread that opens a region has its instances. */
    bool is_whole = !scope->query.threads;
    view_put_function(table, scope->profile, region->place.function, region->place.file, region->place.line);
    table_text(table, region->opener);
    table_number(table, is_whole ? amounts[OMP_INSTANCES] : NAN);
    table_number(table, is_whole ? parallel_region_threads(region) : NAN);
    table_number(table, is_whole ? amounts[OMP_ELAPSED] : NAN);
    /* A nested region's time is in the share of the one around it. */
    table_number(table, is_whole ? share_of(if_known(amounts[OMP_PARALLEL]), regions->life) : NAN);
    for (size_t i = OMP_WORK; i <= OMP_LOCK_WAIT; i++)
        table_number(table, amounts[i]);
    table_number(table, share_of(amounts[OMP_WORK], omp_thread_time(amounts)));
}

static void put_serial(struct table *table, const struct parallel_regions *regions)
{
    table_text(table, "<serial>");
    for (size_t i = 1; i < table->column_count; i++) {
        const struct column *column = &table->columns[i];
        if (column->unit == UNIT_TEXT)
            table_text(table, nullptr);
        else
            table_number(table, !strcmp(column->name, "elapsed") ? regions->serial
                                : !strcmp(column->name, "share") ? share_of(regions->serial, regions->life)
                                                                 : NAN);
    }
}

static struct table *build(struct scope *scope)
{
    const struct parallel_regions *regions =
        parallel_regions_of(scope, work_of_contexts(scope->pool, scope->profile));
    if (!regions)
        return nullptr;
    struct table *table = table_create(scope->pool, "openmp", nullptr);
    view_add_function_columns(table);
    table_add_columns(table, columns);
    for (size_t i = 0; i < regions->count; i++)
        put_region(table, scope, regions, &regions->rows[i]);
    if (regions->count && !scope->query.threads)
        put_serial(table, regions);
    table_sort(table, scope->query.threads ? "work" : "elapsed");
    view_keep_top(table, scope_top(scope, SCREENFUL));
    if (regions->count)
        table_note(table, "Work, Barriers and Locks add up over threads%s; Imbalance is a part of Barriers.",
                   scope->rank_count > 1 ? ", and all times over ranks" : "");
    else
        table_note(table, "No OpenMP parallel region was seen.");
    table->layout = layout;
    view_title(table, scope, "OpenMP regions");
    return table;
}

const struct view openmp_view = {"openmp", TAKES_THREADS, build};
