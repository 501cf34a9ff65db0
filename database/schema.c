#include "database/schema.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "database/memory.h"

/* Each list of columns is preceded by a definition of RECORD, the struct that holds a row. */
#define TYPE_OF(field)                                                                                       \
    _Generic(((RECORD *)0)->field,                                                                           \
        uint32_t: COLUMN_U32,                                                                                \
        uint64_t: COLUMN_U64,                                                                                \
        double: COLUMN_DOUBLE,                                                                               \
        bool: COLUMN_BOOL,                                                                                   \
        const char *: COLUMN_TEXT)
#define AS(label, field, in)                                                                                 \
    {.name = (label), .offset = offsetof(RECORD, field), .unit = (in), .type = TYPE_OF(field)}
#define PLAIN(field) AS(#field, field, nullptr)
#define TIME(field) AS(#field, field, "ns")
#define INSTANT(field) AS(#field, field, "ns since 1970")
#define BYTES(field) AS(#field, field, "bytes")
#define ADDED(label, field, in)                                                                              \
    {.name = (label), .offset = offsetof(RECORD, field), .unit = (in), .type = TYPE_OF(field), .added = true}
#define BELOW(field, bound)                                                                                  \
    {.name = #field, .offset = offsetof(RECORD, field), .type = COLUMN_U32, .limit = (bound)}
#define ROW_AS(label, field, table, none)                                                                    \
    {.name = (label),                                                                                        \
     .offset = offsetof(RECORD, field),                                                                      \
     .type = COLUMN_ROW,                                                                                     \
     .target = (table),                                                                                      \
     .optional = (none)}
#define ROW(field, table) ROW_AS(#field, field, table, false)
#define ROW_OR_NONE(field, table) ROW_AS(#field, field, table, true)

static_assert(ACTIVITY_COUNT == 3, "each activity needs a column");
#define ACTIVITY_TIMES                                                                                       \
    AS("compute_time", activity_time[ACTIVITY_COMPUTE], "ns"),                                               \
        AS("mpi_time", activity_time[ACTIVITY_MPI], "ns"),                                                   \
        AS("openmp_time", activity_time[ACTIVITY_OPENMP], "ns")
#define RUN(label, detail)                                                                                   \
    AS("first_" label, rows[detail].first, nullptr), AS(label "_count", rows[detail].count, nullptr)

#define RECORD struct profile_job
static const struct column job[] = {
    INSTANT(recorded),      PLAIN(id),        PLAIN(name),       PLAIN(user),       PLAIN(account),
    PLAIN(partition),       PLAIN(scheduler), PLAIN(profile),    PLAIN(command),    PLAIN(directory),
    PLAIN(ending),          INSTANT(start),   INSTANT(end),      PLAIN(node_count), PLAIN(allocated_cores),
    PLAIN(requested_cores), PLAIN(gpus),      PLAIN(by_default),
};
#undef RECORD

#define RECORD struct profile_node
static const struct column nodes[] = {
    PLAIN(name),    INSTANT(recorded),      PLAIN(cpu_model),
    PLAIN(cores),   PLAIN(allocated_cores), PLAIN(requested_cores),
    PLAIN(gpus),    BYTES(memory_limit),    PLAIN(shared),
    PLAIN(missing),
};
#undef RECORD

#define RECORD struct profile_note
static const struct column notes[] = {PLAIN(node), PLAIN(text)};
#undef RECORD

#define RECORD struct profile_step
static const struct column steps[] = {
    PLAIN(key),     PLAIN(label),      PLAIN(profile),    PLAIN(selection),  PLAIN(size),
    PLAIN(by_node), PLAIN(name),       PLAIN(program),    INSTANT(start),    INSTANT(end),
    TIME(cpu_time), PLAIN(first_rank), PLAIN(rank_count), PLAIN(first_lost), PLAIN(lost_count),
};
#undef RECORD

#define RECORD struct profile_rank
static const struct column ranks[] = {
    ROW(step, TABLE_STEPS),
    PLAIN(rank),
    ROW(node, TABLE_NODES),
    INSTANT(start),
    INSTANT(end),
    TIME(cpu_time),
    TIME(kernel_time),
    ACTIVITY_TIMES,
    TIME(unsampled_time),
    TIME(truncated_time),
    AS("rate", rate, "Hz"),
    PLAIN(troubles),
    PLAIN(cpu_count),
    PLAIN(cpus),
    PLAIN(program),
    PLAIN(samples),
    PLAIN(preemptions),
    BYTES(max_rss),
    PLAIN(processes),
    PLAIN(threads_started),
    PLAIN(working_threads),
    PLAIN(finished),
    RUN("value", DETAIL_VALUES),
    RUN("thread", DETAIL_THREADS),
    RUN("bin", DETAIL_BINS),
    RUN("busy", DETAIL_BUSY),
    ADDED("first_entry", rows[DETAIL_ENTRIES].first, nullptr),
    ADDED("entry_count", rows[DETAIL_ENTRIES].count, nullptr),
    ADDED("analyses", analyses, nullptr),
    ADDED("paused_time", paused_time, "ns"),
    ADDED("paused_cpu_time", paused_cpu_time, "ns"),
    ADDED("paused_by", paused_by, nullptr),
};
#undef RECORD

static const struct column lost[] = {{.name = "rank", .type = COLUMN_U32}};

#define RECORD struct profile_metric
static const struct column metrics[] = {PLAIN(name), PLAIN(unit)};
#undef RECORD

#define RECORD struct profile_quantity
static const struct column quantities[] = {PLAIN(ledger), PLAIN(name), PLAIN(unit)};
#undef RECORD

#define RECORD struct profile_subject
static const struct column subjects[] = {PLAIN(name)};
#undef RECORD

#define RECORD struct profile_module
static const struct column modules[] = {
    PLAIN(name),         PLAIN(build_id), PLAIN(path),     BYTES(file_size),
    INSTANT(file_mtime), PLAIN(problem),  PLAIN(compiler), BELOW(naming, NAMING_DEBUG + 1),
    PLAIN(unoptimized),
};
#undef RECORD

#define RECORD struct profile_function
static const struct column functions[] = {
    PLAIN(name), PLAIN(file),        PLAIN(line), ROW_OR_NONE(module, TABLE_MODULES),
    PLAIN(kind), PLAIN(unoptimized),
};
#undef RECORD

#define RECORD struct profile_site
static const struct column sites[] = {
    PLAIN(file),
    PLAIN(line),
    ROW(function, TABLE_FUNCTIONS),
    ROW_OR_NONE(inlined_at, TABLE_SITES),
};
#undef RECORD

#define RECORD struct profile_location
static const struct column locations[] = {
    ROW_OR_NONE(module, TABLE_MODULES),
    PLAIN(address),
    ROW(site, TABLE_SITES),
    BELOW(naming, NAMING_DEBUG + 1),
};
#undef RECORD

#define RECORD struct profile_context
static const struct column contexts[] = {
    ROW_OR_NONE(parent, TABLE_CONTEXTS),
    ROW(function, TABLE_FUNCTIONS),
    ROW_OR_NONE(call_site, TABLE_SITES),
    PLAIN(inlined),
};
#undef RECORD

#define RECORD struct profile_point
static const struct column points[] = {
    ROW_OR_NONE(parent, TABLE_POINTS),
    ROW(location, TABLE_LOCATIONS),
    ROW(context, TABLE_CONTEXTS),
};
#undef RECORD

#define RECORD struct profile_source
static const struct column sources[] = {PLAIN(file), PLAIN(line), PLAIN(text)};
#undef RECORD

#define METRIC_UNIT "that of the metric"

#define RECORD struct profile_value
static const struct column values[] = {
    ROW(metric, TABLE_METRICS),
    PLAIN(thread),
    ROW(point, TABLE_POINTS),
    AS("amount", amount, METRIC_UNIT),
};
#undef RECORD

#define RECORD struct profile_thread
static const struct column threads[] = {
    TIME(cpu_time), ACTIVITY_TIMES, PLAIN(samples), PLAIN(preemptions), PLAIN(cpu_count), PLAIN(first_cpu),
};
#undef RECORD

#define RECORD struct profile_bin
static const struct column bins[] = {
    INSTANT(start),
    BELOW(shift, 64),
    BELOW(activity, ACTIVITY_COUNT),
    PLAIN(thread),
    ROW_OR_NONE(module, TABLE_MODULES),
    TIME(cpu_time),
};
#undef RECORD

#define RECORD struct profile_busy
static const struct column busy[] = {PLAIN(cores), TIME(elapsed)};
#undef RECORD

#define RECORD struct profile_entry
static const struct column entries[] = {
    ROW(quantity, TABLE_QUANTITIES),
    ROW(subject, TABLE_SUBJECTS),
    PLAIN(thread),
    PLAIN(number),
    AS("amount", amount, "that of the quantity"),
};
#undef RECORD

#define RECORD struct ready_row
#define READY_KEY(label, table)                                                                              \
    ROW(step, TABLE_STEPS), ROW(metric, TABLE_METRICS), ROW_AS(label, place, table, false)
#define FIGURE(side, figure, in) AS(#side "_" #figure, tally.side.figure, in)
#define CV(side) {#side "_cv", offsetof(RECORD, tally.side.cv), .type = COLUMN_DOUBLE, .optional = true}
#define STATISTIC(side)                                                                                      \
    FIGURE(side, sum, METRIC_UNIT), FIGURE(side, mean, METRIC_UNIT), FIGURE(side, stddev, METRIC_UNIT),      \
        CV(side), FIGURE(side, min, METRIC_UNIT), FIGURE(side, max, METRIC_UNIT),                            \
        FIGURE(side, min_rank, nullptr), FIGURE(side, max_rank, nullptr)
static const struct column ready_contexts[] = {
    READY_KEY("context", TABLE_CONTEXTS),
    STATISTIC(exclusive),
    STATISTIC(inclusive),
};
static const struct column ready_functions[] = {
    READY_KEY("function", TABLE_FUNCTIONS),
    STATISTIC(exclusive),
    STATISTIC(inclusive),
};
static const struct column ready_points[] = {
    READY_KEY("point", TABLE_POINTS),
    FIGURE(exclusive, sum, METRIC_UNIT),
};
#undef RECORD

#define HELD(holder, rows, count, is_added)                                                                  \
    {#rows,   sizeof(*((holder *)0)->rows), ARRAY_SIZE(rows),                                                \
     (rows),  offsetof(holder, rows),       offsetof(holder, count),                                         \
     is_added}
#define MODEL(rows, count) HELD(struct profile, rows, count, false)
#define DETAIL(rows, count) HELD(struct profile_details, rows, count, false)
#define READY(label, list)                                                                                   \
    {READY_GROUP "/" label, sizeof(struct ready_row), ARRAY_SIZE(list), (list), 0, 0, false}

const struct table schema[TABLE_COUNT] = {
    [TABLE_JOB] = {"job", sizeof(struct profile_job), ARRAY_SIZE(job), job, 0, 0, false},
    [TABLE_NODES] = MODEL(nodes, node_count),
    [TABLE_NOTES] = MODEL(notes, note_count),
    [TABLE_STEPS] = MODEL(steps, step_count),
    [TABLE_RANKS] = MODEL(ranks, rank_count),
    [TABLE_LOST] = MODEL(lost, lost_count),
    [TABLE_METRICS] = MODEL(metrics, metric_count),
    [TABLE_QUANTITIES] = HELD(struct profile, quantities, quantity_count, true),
    [TABLE_SUBJECTS] = HELD(struct profile, subjects, subject_count, true),
    [TABLE_MODULES] = MODEL(modules, module_count),
    [TABLE_FUNCTIONS] = MODEL(functions, function_count),
    [TABLE_SITES] = MODEL(sites, site_count),
    [TABLE_LOCATIONS] = MODEL(locations, location_count),
    [TABLE_CONTEXTS] = MODEL(contexts, context_count),
    [TABLE_POINTS] = MODEL(points, point_count),
    [TABLE_SOURCES] = MODEL(sources, source_count),
    [TABLE_DETAILS + DETAIL_VALUES] = DETAIL(values, value_count),
    [TABLE_DETAILS + DETAIL_THREADS] = DETAIL(threads, thread_count),
    [TABLE_DETAILS + DETAIL_BINS] = DETAIL(bins, bin_count),
    [TABLE_DETAILS + DETAIL_BUSY] = DETAIL(busy, busy_count),
    [TABLE_DETAILS + DETAIL_ENTRIES] = HELD(struct profile_details, entries, entry_count, true),
    [TABLE_READY + READY_CONTEXTS] = READY("contexts", ready_contexts),
    [TABLE_READY + READY_FUNCTIONS] = READY("functions", ready_functions),
    [TABLE_READY + READY_POINTS] = READY("points", ready_points),
};

void *schema_rows(enum table_id id, const void *holder, size_t *count)
{
    if (id == TABLE_JOB) {
        *count = 1;
        return &((struct profile *)holder)->job;
    }
    void *rows;
    memcpy(&rows, (const char *)holder + schema[id].rows_offset, sizeof rows);
    memcpy(count, (const char *)holder + schema[id].count_offset, sizeof *count);
    return rows;
}

void schema_set_rows(enum table_id id, void *holder, void *rows, size_t count)
{
    memcpy((char *)holder + schema[id].rows_offset, &rows, sizeof rows);
    memcpy((char *)holder + schema[id].count_offset, &count, sizeof count);
}

void schema_free_rows(struct profile *profile)
{
    size_t count;
    for (enum table_id id = TABLE_JOB + 1; id < MODEL_TABLE_COUNT; id++)
        free(schema_rows(id, profile, &count));
    free(profile->reading_order);
}

const char **schema_text(const struct column *column, const void *row)
{
    return (const char **)((const char *)row + column->offset);
}

void schema_keep_texts(enum table_id id, void *row, struct text_pool *pool)
{
    for (size_t i = 0; i < schema[id].column_count; i++) {
        const struct column *column = &schema[id].columns[i];
        if (column->type == COLUMN_TEXT)
            *schema_text(column, row) = pool_text(pool, *schema_text(column, row));
    }
}

static int compare_field(const struct column *column, const void *row_a, const void *row_b)
{
    const void *a = (const char *)row_a + column->offset, *b = (const char *)row_b + column->offset;
    switch (column->type) {
    case COLUMN_TEXT:
        return strcmp(*schema_text(column, row_a), *schema_text(column, row_b));
    case COLUMN_U64:
        return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
    case COLUMN_DOUBLE:
        return COMPARE(*(const double *)a, *(const double *)b);
    case COLUMN_BOOL:
        return COMPARE(*(const bool *)a, *(const bool *)b);
    default:
        return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
    }
}

int schema_compare(enum table_id id, const void *a, const void *b)
{
    int order = 0;
    for (size_t i = 0; !order && i < schema[id].column_count; i++)
        order = compare_field(&schema[id].columns[i], a, b);
    return order;
}

static int compare_rows(const void *a, const void *b, void *id)
{
    return schema_compare(*(enum table_id *)id, a, b);
}

void schema_sort(enum table_id id, void *rows, size_t count)
{
    if (count)
        qsort_r(rows, count, schema[id].row_size, compare_rows, &id);
}

void schema_update(enum table_id id, void *row, const void *later)
{
    static const char zeros[sizeof(uint64_t)];
    for (size_t i = 0; i < schema[id].column_count; i++) {
        const struct column *column = &schema[id].columns[i];
        const char *field = (const char *)later + column->offset;
        size_t size = schema_field_size(column);
        if (column->type == COLUMN_TEXT ? **schema_text(column, later) : memcmp(field, zeros, size) != 0)
            memcpy((char *)row + column->offset, field, size);
    }
}

size_t schema_field_size(const struct column *column)
{
    static const size_t sizes[] = {
        [COLUMN_U32] = sizeof(uint32_t), [COLUMN_U64] = sizeof(uint64_t), [COLUMN_DOUBLE] = sizeof(double),
        [COLUMN_BOOL] = sizeof(bool),    [COLUMN_TEXT] = sizeof(char *),  [COLUMN_ROW] = sizeof(uint32_t),
    };
    return sizes[column->type];
}
