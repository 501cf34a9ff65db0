/* What each band's cores did over time. */
#include <math.h>

#include "common/raw.h"
#include "report/html/bands.h"

/* A rank's bins widen when its life reaches this many, so ours are never narrower than any rank's. */
#define BINS_MAX 128

struct heat {
    const struct bands *bands;
    uint32_t shift;
    uint64_t first, count;             /* in bins since the epoch */
    double (*seconds)[ACTIVITY_COUNT]; /* for each band and bin, and then for all bands */
};

static void add_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct heat *heat = argument;
    size_t row = index / heat->bands->width * heat->count;
    for (size_t i = 0; i < details->bin_count; i++) {
        const struct profile_bin *bin = &details->bins[i];
        uint64_t column = MIN(MAX(bin->start >> heat->shift, heat->first) - heat->first, heat->count - 1);
        heat->seconds[row + column][bin->activity] += to_seconds(bin->cpu_time);
        heat->seconds[heat->bands->count * heat->count + column][bin->activity] += to_seconds(bin->cpu_time);
    }
}

static struct table *bins_table(struct pool *pool, const struct usage *usage, const struct heat *heat)
{
    static const struct column columns[] = {{"start", UNIT_SECONDS}, {"end", UNIT_SECONDS}, {}};
    struct table *table = table_create(pool, "bins", columns);
    for (uint64_t bin = heat->first; bin < heat->first + heat->count; bin++) {
        table_number(table, span_seconds(usage->start, bin << heat->shift));
        table_number(table, span_seconds(usage->start, MIN((bin + 1) << heat->shift, usage->end)));
    }
    return table;
}

/* Ranks that must share their node's cores have a part of them each, so idle time is as the summary has it.
 */
static const double *cores_of_bands(const struct summary *summary, const struct bands *bands)
{
    const struct usage *usage = summary->usage;
    double *cores = POOL_NEW(summary->pool, double, bands->count);
    for (const struct node_usage *node = usage->nodes; node < usage->nodes + usage->node_count; node++) {
        double wanted = 0;
        for (size_t i = 0; i < node->member_count; i++)
            wanted += usage->ranks[node->members[i]].cores;
        for (size_t i = 0; i < node->member_count; i++)
            cores[node->members[i] / bands->width] +=
                usage->ranks[node->members[i]].cores * (node->cores / wanted);
    }
    return cores;
}

static void put_row(struct table *table, const struct table *bins, const struct heat *heat, size_t band,
                    double cores)
{
    for (size_t bin = 0; bin < heat->count; bin++) {
        const double *seconds = heat->seconds[band * heat->count + bin];
        double width = table_number_at(bins, bin, "end") - table_number_at(bins, bin, "start");
        double whole =
            fmax(cores * width, seconds[ACTIVITY_COMPUTE] + seconds[ACTIVITY_MPI] + seconds[ACTIVITY_OPENMP]);
        for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
            table_number(table, whole > 0 ? round(1000 * seconds[activity] / whole) : 0);
    }
}

int heat_attach(const struct summary *summary, const struct bands *bands, struct table *record)
{
    static const struct column columns[ACTIVITY_COUNT + 1] = {[ACTIVITY_COMPUTE] = {"compute", UNIT_COUNT},
                                                              [ACTIVITY_MPI] = {"mpi", UNIT_COUNT},
                                                              [ACTIVITY_OPENMP] = {"openmp", UNIT_COUNT}};
    const struct usage *usage = summary->usage;
    uint64_t end = MAX(usage->end, usage->start);
    struct heat heat = {.bands = bands, .shift = RAW_MIN_SHIFT};
    while ((end - usage->start) >> heat.shift >= BINS_MAX)
        heat.shift++;
    heat.first = usage->start >> heat.shift;
    heat.count = (end >> heat.shift) - heat.first + 1;
    heat.seconds = pool_array(summary->pool, (bands->count + 1) * heat.count, sizeof *heat.seconds);
    if (scope_each_rank(summary->scope, READ_BINS, add_rank, &heat) < 0)
        return -1;

    struct table *bins = bins_table(summary->pool, usage, &heat),
                 *table = table_create(summary->pool, "heat", columns);
    const double *cores = cores_of_bands(summary, bands);
    for (size_t band = 0; band < bands->count; band++)
        put_row(table, bins, &heat, band, cores[band]);
    put_row(table, bins, &heat, bands->count, usage->cores);
    table_attach(record, bins);
    table_attach(record, table);
    return 0;
}
