/* What the cores did over time, in bins that widen as the job runs. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/raw.h"
#include "report/quality.h"
#include "report/usage.h"
#include "report/view.h"

#define BINS_FOR_PEOPLE 32
#define BINS_FOR_PROGRAMS 64
#define CHART_WIDTH 40

static const struct column columns[] = {
    {"start", UNIT_SECONDS},        {"end", UNIT_SECONDS},
    {"compute_time", UNIT_SECONDS}, {"mpi_time", UNIT_SECONDS},
    {"openmp_time", UNIT_SECONDS},  {"busy_cores", UNIT_NUMBER},
    {"compute_share", UNIT_SHARE},  {"mpi_share", UNIT_SHARE},
    {"openmp_share", UNIT_SHARE},   {},
};

static const struct field layout[] = {
    {"start", "From", LOOK_PLAIN, 0},
    {"busy_cores", "Busy cores", LOOK_PLAIN, 2},
    {"compute_share", "Compute", LOOK_PLAIN, 0},
    {"mpi_share", "MPI", LOOK_PLAIN, 0},
    {"openmp_share", "OpenMP", LOOK_PLAIN, 3},
    {"chart", "# compute  = MPI  - OpenMP  . idle", LOOK_PLAIN, 1},
    {},
};

struct timeline {
    const struct scope *scope;
    const struct usage *usage;
    uint32_t shift;
    bool knows_idle;       /* time that is in no bin would pass for idle */
    uint64_t first, count; /* in bins since the epoch */
    double seconds[BINS_FOR_PROGRAMS][ACTIVITY_COUNT], total;
    double thread_cores; /* that the threads of --thread can use */
};

static void add_bins(void *argument, size_t index, const struct profile_details *details)
{
    struct timeline *timeline = argument;
    uint64_t last = timeline->first + timeline->count - 1;
    for (const struct profile_bin *bin = details->bins; bin < details->bins + details->bin_count; bin++) {
        if (!scope_has_bin(timeline->scope, bin))
            continue;
        uint64_t at = MIN(MAX(bin->start >> timeline->shift, timeline->first), last);
        timeline->seconds[at - timeline->first][bin->activity] += to_seconds(bin->cpu_time);
        timeline->total += to_seconds(bin->cpu_time);
    }
    uint32_t threads = 0;
    for (uint32_t i = 0; i < details->thread_count; i++)
        threads += details->threads[i].cpu_time && scope_has_thread(timeline->scope, i);
    timeline->thread_cores += MIN(threads, timeline->usage->ranks[index].cores);
}

static double cores_of(const struct timeline *timeline)
{
    double all = timeline->usage->cores;
    return timeline->scope->query.threads ? fmin(timeline->thread_cores, all) : all;
}

static const char *chart(struct pool *pool, const double seconds[ACTIVITY_COUNT], double whole, char rest)
{
    static const char marks[ACTIVITY_COUNT] = {
        [ACTIVITY_COMPUTE] = '#', [ACTIVITY_MPI] = '=', [ACTIVITY_OPENMP] = '-'};
    char *text = memset(pool_array(pool, CHART_WIDTH + 1, 1), rest, CHART_WIDTH);
    double so_far = 0;
    for (size_t activity = 0, at = 0; activity < ACTIVITY_COUNT && whole > 0; activity++)
        for (so_far += seconds[activity]; at < CHART_WIDTH && (at + 0.5) * whole < so_far * CHART_WIDTH; at++)
            text[at] = marks[activity];
    return text;
}

static void put_bin(struct table *table, const struct timeline *timeline, size_t bin)
{
    const struct scope *scope = timeline->scope;
    const struct usage *usage = timeline->usage;
    const double *seconds = timeline->seconds[bin];
    uint64_t start = (timeline->first + bin) << timeline->shift;
    double from = span_seconds(usage->start, start);
    double to = span_seconds(usage->start, MIN(start + (UINT64_C(1) << timeline->shift), usage->end));
    double busy = seconds[ACTIVITY_COMPUTE] + seconds[ACTIVITY_MPI] + seconds[ACTIVITY_OPENMP];
    double whole = fmax(cores_of(timeline) * (to - from), busy);
    table_number(table, from);
    table_number(table, to);
    for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
        table_number(table, seconds[activity]);
    table_number(table, timeline->knows_idle ? share_of(busy, to - from) : NAN);
    for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
        table_number(table, share_of(seconds[activity], whole));
    if (scope->query.for_people)
        table_text(table, chart(scope->pool, seconds, whole, timeline->knows_idle ? '.' : '?'));
}

static struct table *build(struct scope *scope)
{
    const struct usage *usage = usage_of(scope);
    if (!usage)
        return nullptr;
    size_t most = MIN(MAX(scope_top(scope, BINS_FOR_PEOPLE), 2), BINS_FOR_PROGRAMS);
    uint64_t end = MAX(usage->end, usage->start);
    struct timeline timeline = {.scope = scope, .usage = usage, .shift = RAW_MIN_SHIFT};
    while ((end >> timeline.shift) - (usage->start >> timeline.shift) >= most)
        timeline.shift++;
    timeline.first = usage->start >> timeline.shift;
    timeline.count = (end >> timeline.shift) - timeline.first + 1;
    if (scope_each_rank(scope, READ_BINS | (scope->query.threads ? READ_THREADS : 0), add_bins, &timeline) <
        0)
        return nullptr;
    timeline.knows_idle =
        !usage->pauses.reasons && timeline.total >= SAMPLED_ENOUGH * scope_wanted_exclusive(scope);

    struct table *table = table_create(scope->pool, "timeline", columns);
    if (scope->query.for_people)
        table_add_column(table, "chart", UNIT_TEXT);
    for (size_t bin = 0; bin < timeline.count; bin++)
        put_bin(table, &timeline, bin);
    table->layout = layout;
    view_title(table, scope, "Timeline");
    table_note(table, "A row is %s of %s core%s. Compute includes I/O.",
               say_seconds(to_seconds(ldexp(1, (int)timeline.shift))).text,
               say_count(cores_of(&timeline)).text, plural(cores_of(&timeline)));
    if (scope->query.module)
        table_note(table, "Time in other modules is shown as idle.");
    if (usage->pauses.reasons)
        table_note(table, "? is idle or paused: the timeline does not know when the pauses were.");
    else if (!timeline.knows_idle)
        table_note(table, "? is idle or unsampled: much of the CPU time has no place on the timeline.");
    return table;
}

const struct view timeline_view = {"timeline", TAKES_TRACKS, build};
