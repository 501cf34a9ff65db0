#include "tests/viewer/made_up.h"

#include <stdlib.h>

#include "common/analysis.h"
#include "common/util.h"
#include "database/memory.h"

#define SMALL (1 << 10)
#define LARGE (1 << 20)

/* Both are in the order in which a profile must have them. */
enum {
    FILE_BYTES,
    FILE_CALLS,
    FILE_TIME,
    CALLS,
    CALL_TIME,
    PEER_BYTES,
    PEER_MESSAGES,
    SIZE_BYTES,
    SIZE_MESSAGES
};
enum { NOTHING, THE_FILE, THE_CALL };

static void declare_with(struct builder *builder, const char *prefix, const char *text, const char *unit)
{
    char *name = memory_format("%s%s", prefix, text);
    if (unit)
        builder_metric(builder, name, unit);
    else
        builder_subject(builder, name);
    free(name);
}

void made_up_declare(struct builder *builder, const char *text)
{
    static const struct profile_metric metrics[] = {{"io_bytes_read", "bytes"}, {"io_bytes_written", "bytes"},
                                                    {"io_calls", "count"},      {"io_time", "ns"},
                                                    {"mpi_bytes", "bytes"},     {"mpi_call_time", "ns"},
                                                    {"mpi_calls", "count"},     {"wall_time", "ns"}};
    static const struct profile_quantity quantities[] = {
        [FILE_BYTES] = {"io_files", "bytes_written", "bytes"},
        [FILE_CALLS] = {"io_files", "calls", "count"},
        [FILE_TIME] = {"io_files", "time", "ns"},
        [CALLS] = {"mpi_functions", "calls", "count"},
        [CALL_TIME] = {"mpi_functions", "time", "ns"},
        [PEER_BYTES] = {"mpi_peers", "bytes", "bytes"},
        [PEER_MESSAGES] = {"mpi_peers", "messages", "count"},
        [SIZE_BYTES] = {"mpi_sizes", "bytes", "bytes"},
        [SIZE_MESSAGES] = {"mpi_sizes", "messages", "count"}};
    for (size_t i = 0; i < ARRAY_SIZE(metrics); i++)
        builder_metric(builder, metrics[i].name, metrics[i].unit);
    declare_with(builder, "event", text, "count");
    declare_with(builder, "region:solve", text, "ns");
    for (size_t i = 0; i < ARRAY_SIZE(quantities); i++)
        builder_quantity(builder, quantities[i]);
    builder_subject(builder, "");
    declare_with(builder, "/private/data#####", text, nullptr);
    builder_subject(builder, "MPI_Send");
}

void made_up_measure(const struct profile *profile, struct profile_rank *rank,
                     struct profile_details *details)
{
    rank->analyses = ANALYSIS_MPI | ANALYSIS_IO | ANALYSIS_EVENTS;
    for (uint32_t metric = METRIC_CPU_TIME + 1; metric < profile->metric_count; metric++)
        details->values[details->value_count++] =
            (struct profile_value){.metric = metric,
                                   .point = rank->rank % profile->point_count,
                                   .amount = 1 + (uint64_t)rank->rank * metric * SMALL % (LARGE - 1)};

    uint32_t size = profile->steps[rank->step].size, next = (rank->rank + 1) % size,
             opposite = (rank->rank + size / 2) % size;
    bool next_is_lower = next < opposite;
    uint32_t lower = next_is_lower ? next : opposite, higher = next_is_lower ? opposite : next;
    const struct profile_entry entries[] = {
        {FILE_BYTES, THE_FILE, 0, rank->rank + 1, LARGE},
        {FILE_CALLS, THE_FILE, 0, rank->rank + 1, 1},
        {FILE_TIME, THE_FILE, 0, rank->rank + 1, LARGE + rank->rank},
        {CALLS, THE_CALL, 0, 0, 2},
        {CALL_TIME, THE_CALL, 0, 0, LARGE},
        {PEER_BYTES, NOTHING, 0, lower, next_is_lower ? SMALL : LARGE},
        {PEER_BYTES, NOTHING, 0, higher, next_is_lower ? LARGE : SMALL},
        {PEER_MESSAGES, NOTHING, 0, lower, 1},
        {PEER_MESSAGES, NOTHING, 0, higher, 1},
        {SIZE_BYTES, THE_CALL, 0, SMALL, SMALL},
        {SIZE_BYTES, THE_CALL, 0, LARGE, LARGE},
        {SIZE_MESSAGES, THE_CALL, 0, SMALL, 1},
        {SIZE_MESSAGES, THE_CALL, 0, LARGE, 1},
    };
    static struct profile_entry kept[ARRAY_SIZE(entries)];
    details->entries = memcpy(kept, entries, sizeof kept);
    details->entry_count = ARRAY_SIZE(entries);
}
