/* A histogram of how many cores each rank kept busy. */
#include <math.h>
#include <sys/param.h>

#include "common/raw.h"
#include "report/view.h"

#define CORES_MAX (64 * RAW_CPU_WORDS)
/* Less is only the moments before the first sample and after the last. */
#define LEAST_UNSAMPLED 0.05

static const struct column columns[] = {
    {"cores", UNIT_INDEX}, {"time", UNIT_SECONDS}, {"share", UNIT_SHARE}, {0}};

static const struct field layout[] = {{"cores", "Busy cores", LOOK_PLAIN, 0},
                                      {"time", "Time", LOOK_PLAIN, 0},
                                      {"share", "%", LOOK_PLAIN, 0},
                                      {"share", "", LOOK_BAR, 1},
                                      {0}};

struct histogram {
    const struct scope *scope;
    double seconds[CORES_MAX + 1], unsampled, total;
    uint32_t most;
};

static void add_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct histogram *histogram = argument;
    const struct profile_rank *rank = histogram->scope->ranks[index];
    double busy = 0;
    for (size_t i = 0; i < details->busy_count; i++) {
        uint32_t cores = MIN(details->busy[i].cores, CORES_MAX);
        histogram->seconds[cores] += to_seconds(details->busy[i].elapsed);
        histogram->most = MAX(histogram->most, cores);
        busy += to_seconds(details->busy[i].elapsed);
    }
    double elapsed = fmax(span_seconds(rank->start, rank->end), busy);
    double unsampled = fmin(to_seconds(rank->unsampled_time), elapsed - busy);
    if (unsampled < LEAST_UNSAMPLED * elapsed)
        unsampled = 0;
    histogram->unsampled += unsampled;
    histogram->seconds[0] += elapsed - busy - unsampled;
    histogram->total += elapsed;
}

static void put_row(struct table *table, double cores, double seconds, double total)
{
    table_number(table, cores);
    table_number(table, seconds);
    table_number(table, share_of(seconds, total));
}

static struct table *build(struct scope *scope)
{
    struct histogram histogram = {.scope = scope};
    if (scope_each_rank(scope, READ_BUSY, add_rank, &histogram) < 0)
        return NULL;
    struct table *table = table_create(scope->pool, "cores", columns);
    for (uint32_t cores = 0; cores <= histogram.most; cores++)
        put_row(table, cores, histogram.seconds[cores], histogram.total);
    if (histogram.unsampled > 0) {
        put_row(table, NAN, histogram.unsampled, histogram.total);
        table_note(table, "The last row is CPU time that was not sampled, on an unknown number of cores.");
    }
    table->layout = layout;
    view_title(table, scope, "Busy cores");
    table_note(table,
               "For how long a rank kept so many cores busy outside the OpenMP runtime, summed over ranks.");
    view_keep_top(table, scope_top(scope, SIZE_MAX));
    return table;
}

const struct view cores_view = {"cores", 0, build};
