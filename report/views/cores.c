/* A histogram of how many cores each rank kept busy. */
#include <math.h>
#include <sys/param.h>

#include "common/raw.h"
#include "report/pauses.h"
#include "report/view.h"

#define CORES_MAX (64 * RAW_CPU_WORDS)
/* Less is only the moments before the first sample and after the last. */
#define LEAST_UNSAMPLED 0.05

static const struct column columns[] = {
    {"cores", UNIT_INDEX}, {"time", UNIT_SECONDS}, {"share", UNIT_SHARE}, {}};

static const struct field layout[] = {{"cores", "Busy cores", LOOK_PLAIN, 0},
                                      {"time", "Time", LOOK_PLAIN, 0},
                                      {"share", "%", LOOK_PLAIN, 0},
                                      {"share", "", LOOK_BAR, 1},
                                      {}};

struct histogram {
    const struct scope *scope;
    double seconds[CORES_MAX + 1], unsampled, total, binned;
    uint32_t most;
};

static void add_time(struct histogram *histogram, double cores, double seconds)
{
    uint32_t row = (uint32_t)fmin(round(cores), CORES_MAX);
    histogram->seconds[row] += seconds;
    histogram->most = MAX(histogram->most, row);
    histogram->total += seconds;
}

static void add_windows(void *argument, size_t index, const struct profile_details *details)
{
    struct histogram *histogram = argument;
    const struct profile_rank *rank = histogram->scope->ranks[index];
    double busy = 0;
    for (size_t i = 0; i < details->busy_count; i++) {
        add_time(histogram, details->busy[i].cores, to_seconds(details->busy[i].elapsed));
        busy += to_seconds(details->busy[i].elapsed);
    }
    double elapsed = fmax(measured_seconds(rank), busy);
    double unsampled = fmin(to_seconds(rank->unsampled_time), elapsed - busy);
    if (unsampled < LEAST_UNSAMPLED * elapsed)
        unsampled = 0;
    histogram->unsampled += unsampled;
    histogram->total += unsampled;
    add_time(histogram, 0, elapsed - busy - unsampled);
}

/* The windows know no threads or modules, so a filter makes do with the timeline's wider bins. */
static void add_bins(void *argument, size_t index, const struct profile_details *details)
{
    struct histogram *histogram = argument;
    const struct profile_rank *rank = histogram->scope->ranks[index];
    uint32_t shift = details->bin_count ? details->bins->shift : 63;
    double busy[RAW_BINS] = {};
    for (const struct profile_bin *bin = details->bins; bin < details->bins + details->bin_count; bin++) {
        if (!scope_has_bin(histogram->scope, bin))
            continue;
        histogram->binned += to_seconds(bin->cpu_time);
        if (bin->activity != ACTIVITY_OPENMP)
            busy[MIN(raw_bin_at(bin->start, rank->start, shift), RAW_BINS - 1)] += to_seconds(bin->cpu_time);
    }
    for (uint64_t i = 0; i < RAW_BINS && i <= raw_bin_at(rank->end, rank->start, shift); i++) {
        uint64_t start = ((rank->start >> shift) + i) << shift;
        double width = span_seconds(MAX(start, rank->start), MIN(start + (UINT64_C(1) << shift), rank->end));
        if (width > 0)
            add_time(histogram, busy[i] / width, width);
    }
    /* The bins do not know when the pauses were, and most are where nothing was sampled. */
    add_time(histogram, 0, -fmin(to_seconds(rank->paused_time), histogram->seconds[0]));
}

static void set_unbinned_apart(struct histogram *histogram)
{
    double unbinned =
        fmin(scope_wanted_exclusive(histogram->scope) - histogram->binned, histogram->seconds[0]);
    if (unbinned < LEAST_UNSAMPLED * histogram->total)
        return;
    histogram->unsampled = unbinned;
    histogram->seconds[0] -= unbinned;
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
    bool filtered = scope->query.threads || scope->query.module;
    if (scope_each_rank(scope, filtered ? READ_BINS : READ_BUSY, filtered ? add_bins : add_windows,
                        &histogram) < 0)
        return nullptr;
    if (filtered)
        set_unbinned_apart(&histogram);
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
    if (filtered)
        table_note(table, "With a filter, the cores are averaged over each hundredth or so of the run.");
    view_keep_top(table, scope_top(scope, SIZE_MAX));
    return table;
}

const struct view cores_view = {"cores", TAKES_TRACKS, build};
