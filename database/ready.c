#include "database/ready.h"

#include <stdlib.h>
#include <sys/param.h>

#include "database/memory.h"
#include "database/rollup.h"

/* Contexts and functions, which come first in enum ready_kind. */
#define TREE_KINDS READY_POINTS

/* One metric of one step. */
struct series {
    struct spreads spreads[TREE_KINDS];
    unsigned __int128 *point_sums; /* nullptr unless the step is under way */
};

struct ready {
    const struct profile *profile;
    struct table_writer *writers[READY_COUNT];
    struct rollup *rollups[TREE_KINDS];
    struct series *series; /* by step, then metric */
    uint32_t *ranks_seen;  /* of each step */
    double *point_shares;
};

struct ready *ready_begin(struct sink *sink, const struct profile *profile)
{
    struct ready *ready = NEW(struct ready, 1);
    ready->profile = profile;
    H5Gclose(sink_create_group(sink, READY_GROUP));
    for (int kind = 0; kind < READY_COUNT; kind++)
        ready->writers[kind] = table_writer_open(sink, TABLE_READY + kind);
    for (int kind = 0; kind < TREE_KINDS; kind++) {
        struct grouping grouping = grouping_of_contexts(profile, kind == READY_FUNCTIONS);
        ready->rollups[kind] = rollup_new(&grouping);
    }
    ready->series = NEW(struct series, profile->step_count * profile->metric_count);
    ready->ranks_seen = NEW(uint32_t, profile->step_count);
    ready->point_shares = NEW(double, profile->point_count);
    return ready;
}

static void add_values(struct ready *ready, struct series *series, uint32_t rank,
                       const struct profile_value *values, size_t count)
{
    if (!series->point_sums) {
        series->point_sums = NEW(unsigned __int128, ready->profile->point_count);
        for (int kind = 0; kind < TREE_KINDS; kind++)
            series->spreads[kind] = spreads_new(ready->rollups[kind]);
    }
    for (size_t i = 0; i < count; i++)
        series->point_sums[values[i].point] += values[i].amount;
    for (int kind = 0; kind < TREE_KINDS; kind++) {
        rollup_add(ready->rollups[kind], values, count);
        rollup_finish(ready->rollups[kind]);
        spreads_add(series->spreads[kind], ready->rollups[kind], rank, 0);
        rollup_clear(ready->rollups[kind]);
    }
}

static void write_points(struct ready *ready, const struct series *series, struct ready_row row)
{
    unsigned __int128 total = 0;
    for (size_t point = 0; point < ready->profile->point_count; point++)
        total += series->point_sums[point];
    for (row.place = 0; row.place < ready->profile->point_count; row.place++) {
        if (!series->point_sums[row.place])
            continue;
        row.tally.exclusive.sum = (double)series->point_sums[row.place];
        table_writer_append(ready->writers[READY_POINTS], &row, 1);
        ready->point_shares[row.place] =
            MAX(ready->point_shares[row.place], row.tally.exclusive.sum / (double)total);
    }
}

static void write_series(struct ready *ready, const struct series *series, struct ready_row row)
{
    for (int kind = 0; kind < TREE_KINDS; kind++) {
        for (row.place = 0; row.place < ready->rollups[kind]->grouping.group_count; row.place++) {
            if (!spread_reached(series->spreads[kind].inclusive, row.place))
                continue;
            row.tally = spreads_result(series->spreads[kind], row.place);
            table_writer_append(ready->writers[kind], &row, 1);
        }
    }
    write_points(ready, series, row);
}

static void free_series(struct series *series)
{
    for (int kind = 0; kind < TREE_KINDS; kind++)
        spreads_free(series->spreads[kind]);
    free(series->point_sums);
    *series = (struct series){};
}

void ready_add_rank(struct ready *ready, const struct profile_rank *rank,
                    const struct profile_details *details)
{
    const struct profile *profile = ready->profile;
    bool is_last = ++ready->ranks_seen[rank->step] == profile->steps[rank->step].rank_count;
    size_t end = 0;
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        struct series *series = &ready->series[rank->step * profile->metric_count + metric];
        size_t first = end;
        while (end < details->value_count && details->values[end].metric == metric)
            end++;
        add_values(ready, series, rank->rank, end ? details->values + first : nullptr, end - first);
        if (is_last) {
            write_series(ready, series, (struct ready_row){.step = rank->step, .metric = metric});
            free_series(series);
        }
    }
}

const double *ready_point_shares(const struct ready *ready)
{
    return ready->point_shares;
}

void ready_end(struct ready *ready)
{
    if (!ready)
        return;
    for (int kind = 0; kind < READY_COUNT; kind++)
        table_writer_close(ready->writers[kind]);
    for (int kind = 0; kind < TREE_KINDS; kind++) {
        grouping_free(&ready->rollups[kind]->grouping);
        rollup_free(ready->rollups[kind]);
    }
    for (size_t i = 0; i < ready->profile->step_count * ready->profile->metric_count; i++)
        free_series(&ready->series[i]);
    free(ready->series);
    free(ready->ranks_seen);
    free(ready->point_shares);
    free(ready);
}
