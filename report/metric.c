#include "report/metric.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/regions.h"
#include "common/spec.h"
#include "common/spec_events.h"
#include "report/choice.h"
#include "report/order.h"

#define BYTES "bytes "

const struct metric_traits known_metrics[] = {
    {"cpu_time", "CPU time", 0, 0},
    {"wall_time", "wall-clock time", ANALYSIS_WALLCLOCK, 0},
    {"blocked_time", "blocked time", ANALYSIS_WALLCLOCK, 0},
    {"preempted_time", "preempted time", ANALYSIS_WALLCLOCK, 0},
    {"idle_time", "helper threads' idle time", ANALYSIS_WALLCLOCK, METRIC_MINOR},
    {"blocked_count", "waits", ANALYSIS_WALLCLOCK, METRIC_MINOR},
    {"unfinished_wait_time", "unfinished waiting", ANALYSIS_WALLCLOCK, METRIC_MINOR},
    {"mpi_call_time", "MPI time", ANALYSIS_MPI, METRIC_EXACT},
    {"mpi_wait_time", "MPI waiting", ANALYSIS_MPI, METRIC_EXACT},
    {"mpi_bytes", "bytes through MPI", ANALYSIS_MPI, METRIC_EXACT},
    {"mpi_calls", "MPI calls", ANALYSIS_MPI, METRIC_EXACT},
    {"mpi_late_sender_time", "waiting for late senders", ANALYSIS_MPI, METRIC_EXACT | METRIC_MINOR},
    {"mpi_late_receiver_time", "waiting for late receivers", ANALYSIS_MPI, METRIC_EXACT | METRIC_MINOR},
    {"mpi_collective_wait_time", "waiting in collectives", ANALYSIS_MPI, METRIC_EXACT | METRIC_MINOR},
    {"mpi_tiny_messages", "tiny messages", ANALYSIS_MPI, METRIC_EXACT | METRIC_MINOR},
    {"io_time", "I/O time", ANALYSIS_IO, METRIC_EXACT},
    {"io_bytes_written", "bytes written", ANALYSIS_IO, METRIC_EXACT},
    {"io_bytes_read", "bytes read", ANALYSIS_IO, METRIC_EXACT},
    {"io_calls", "I/O calls", ANALYSIS_IO, METRIC_EXACT},
    {"io_metadata_time", "metadata time", ANALYSIS_IO, METRIC_EXACT | METRIC_MINOR},
    {"io_tiny_read_time", "tiny reading", ANALYSIS_IO, METRIC_EXACT | METRIC_MINOR},
    {"io_tiny_write_time", "tiny writing", ANALYSIS_IO, METRIC_EXACT | METRIC_MINOR},
    {"memory_at_peak", "bytes live at the peak", ANALYSIS_MEMORY, 0},
    {"memory_allocated", "bytes allocated", ANALYSIS_MEMORY, 0},
    {"memory_never_freed", "bytes never freed", ANALYSIS_MEMORY, 0},
    {"memory_allocations", "allocations", ANALYSIS_MEMORY, 0},
    {"memory_growing", "bytes that kept growing", ANALYSIS_MEMORY, 0},
    {"omp_barrier_wait", "barrier waiting", ANALYSIS_OPENMP, METRIC_EXACT},
    {"omp_imbalance", "thread imbalance", ANALYSIS_OPENMP, METRIC_EXACT},
    {"omp_work", "parallel work", ANALYSIS_OPENMP, METRIC_EXACT},
    {"lock_wait_time", "lock waiting", ANALYSIS_OPENMP, METRIC_EXACT},
    {"lock_waits", "waits for locks", ANALYSIS_OPENMP, METRIC_EXACT},
    {"omp_lock_wait", "lock waiting in parallel regions", ANALYSIS_OPENMP, METRIC_EXACT | METRIC_MINOR},
    {"omp_elapsed", "elapsed time in parallel regions", ANALYSIS_OPENMP, METRIC_EXACT | METRIC_MINOR},
    {"omp_parallel", "time in outermost parallel regions", ANALYSIS_OPENMP, METRIC_EXACT | METRIC_MINOR},
    {"omp_instances", "parallel regions", ANALYSIS_OPENMP, METRIC_EXACT | METRIC_MINOR},
    {"omp_threads", "threads in teams", ANALYSIS_OPENMP, METRIC_EXACT | METRIC_MINOR},
    {},
};

static const struct metric_traits *find_known(const char *name)
{
    for (const struct metric_traits *traits = known_metrics; traits->name; traits++)
        if (strcmp(traits->name, name) == 0)
            return traits;
    return nullptr;
}

bool metric_is_known(const char *name)
{
    return find_known(name);
}

struct metric_traits metric_traits_of(struct pool *pool, const char *name)
{
    if (metric_is_known(name))
        return *find_known(name);
    size_t prefix = strlen(REGION_METRIC_PREFIX);
    if (strncmp(name, REGION_METRIC_PREFIX, prefix) == 0)
        return (struct metric_traits){name, pool_printf(pool, "CPU time in region %s", name + prefix), 0, 0};
    return (struct metric_traits){name, name, ANALYSIS_EVENTS, 0};
}

struct metric_traits metric_of(const struct scope *scope)
{
    return metric_traits_of(scope->pool, scope->profile->metrics[scope->selection.metric].name);
}

/* Of a title whose noun is its first plural: "waits for locks". */
static const char *singular(struct pool *pool, const char *title)
{
    const char *ending = strstr(title, "s ") ?: title + strlen(title) - 1;
    return pool_printf(pool, "%.*s%s", (int)(ending - title), title, ending + 1);
}

const char *say_amount(const struct scope *scope, double amount)
{
    struct metric_traits metric = metric_of(scope);
    struct numeral number = numeral_for_people(amount, scope->unit);
    if (scope->unit == UNIT_COUNT && !metric_is_known(metric.name))
        return pool_printf(scope->pool, "%s %s event%s", number.text, metric.title, plural(amount));
    if (scope->unit == UNIT_COUNT)
        return pool_printf(scope->pool, "%s %s", number.text,
                           amount == 1 ? singular(scope->pool, metric.title) : metric.title);
    if (strncmp(metric.title, BYTES, strlen(BYTES)) == 0)
        return pool_printf(scope->pool, "%s %s", number.text, metric.title + strlen(BYTES));
    return pool_printf(scope->pool, "%s of %s", number.text, metric.title);
}

const char *metric_heading(const struct scope *scope)
{
    struct metric_traits traits = metric_of(scope);
    if (!metric_is_known(traits.name))
        return traits.title;
    return pool_printf(scope->pool, "%c%s", toupper((unsigned char)*traits.title), traits.title + 1);
}

bool metric_is_of_calls(const struct scope *scope)
{
    return metric_of(scope).analysis & ~ANALYSIS_EVENTS;
}

const char *metric_quality_line(const struct scope *scope, const struct quality *quality)
{
    if (!metric_is_exact(scope))
        return quality_line(scope->pool, quality);
    return pool_printf(
        scope->pool, "measured at every call, not sampled%s",
        isnan(quality->named) ? "" : pool_printf(scope->pool, "; %s named", say_share(quality->named).text));
}

ssize_t metric_count_points(struct profile *profile, uint32_t step, uint32_t metric, struct error *error)
{
    double *sums = tally_points(profile, &(struct selection){.step = step, .metric = metric}, error);
    if (!sums)
        return -1;
    ssize_t count = 0;
    for (size_t i = 0; i < profile->point_count; i++)
        count += sums[i] > 0;
    free(sums);
    return count;
}

static bool step_has_analysis(const struct scope *scope, unsigned analysis)
{
    for (uint32_t i = 0; i < scope->step->rank_count; i++)
        if (scope->profile->ranks[scope->step->first_rank + i].analyses & analysis)
            return true;
    return false;
}

static int refuse_absent(const struct scope *scope, const struct metric_traits *traits)
{
    if (step_has_analysis(scope, traits->analysis))
        return error_set(scope->error, "step %s had no %s", scope->step->name, traits->title);
    return error_set(scope->error, "step %s did not measure %s; add '%s' to its profile and run it again",
                     scope->step->name, traits->name, spec_analysis_name(traits->analysis));
}

/* Fails if it is only another step's. A step that counted calls and met none has a true zero. */
static int check_step(const struct scope *scope, uint32_t metric)
{
    struct profile *profile = scope->profile;
    const struct metric_traits *traits = find_known(profile->metrics[metric].name);
    if (metric == METRIC_CPU_TIME || (traits && step_has_analysis(scope, traits->analysis)))
        return 0;
    ssize_t here = metric_count_points(profile, scope->selection.step, metric, scope->error);
    for (uint32_t step = 0; !here && step < profile->step_count; step++) {
        ssize_t there = metric_count_points(profile, step, metric, scope->error);
        if (there > 0)
            error_set(scope->error, "step %s has no %s, but step %s has; choose it with --step",
                      scope->step->name, profile->metrics[metric].name, profile->steps[step].name);
        if (there)
            return -1;
    }
    return here < 0 ? -1 : 0;
}

/* The metric that a profile's item makes: "[cycles:u]@f200" gives cycles:u, and WALLCLOCK@5000 wall_time. */
static const char *metric_of_item(struct pool *pool, const char *typed)
{
    struct event_request request;
    struct error ignored;
    if (event_request_parse(&request, strchr(typed, '@') ? typed : pool_printf(pool, "%s@1", typed),
                            &ignored) < 0)
        return typed;
    unsigned timer = spec_timer_named(request.name);
    return !timer                        ? pool_printf(pool, "%s", request.name)
           : timer == ANALYSIS_WALLCLOCK ? "wall_time"
                                         : "cpu_time";
}

/* Keeps the error as it is, unless a note tells why that event was left out. */
static void explain_unsampled(const struct scope *scope, const char *event)
{
    const struct profile *profile = scope->profile;
    for (size_t i = 0; i < profile->note_count; i++) {
        const char *note = profile->notes[i].text, *names = nullptr;
        for (const char *colon = note; (colon = strstr(colon, ": ")); colon++)
            names = colon;
        if (names && strncmp(note, NOTE_UNSAMPLED, strlen(NOTE_UNSAMPLED)) == 0 &&
            strcasestr(pool_printf(scope->pool, "%s,", names), pool_printf(scope->pool, " %s,", event)))
            error_set(scope->error, "%s was %.*s", event, (int)(names - note), note);
    }
}

/* A mistake is answered with only as many names as fit, so the likeliest come first. */
static int choose_among_all(const struct scope *scope, const char *typed)
{
    const struct profile *profile = scope->profile;
    double *weights = POOL_NEW(scope->pool, double, profile->metric_count);
    for (size_t i = 0; i < profile->metric_count; i++) {
        struct metric_traits traits = metric_traits_of(scope->pool, profile->metrics[i].name);
        weights[i] = i == METRIC_CPU_TIME || strcmp(traits.name, "wall_time") == 0 ? 3
                     : traits.analysis == ANALYSIS_EVENTS ? 2
                                                          : !(traits.flags & METRIC_MINOR);
    }
    const uint32_t *order = order_by_weight(scope->pool, weights, profile->metric_count);
    const char **names = POOL_NEW(scope->pool, const char *, profile->metric_count);
    for (size_t i = 0; i < profile->metric_count; i++)
        names[i] = profile->metrics[order[i]].name;
    int chosen = choose("metric", typed, names, profile->metric_count, scope->error);
    return chosen < 0 ? -1 : (int)order[chosen];
}

int metric_choose(const struct scope *scope, const char *typed)
{
    const char *meant = metric_of_item(scope->pool, typed);
    int chosen = choose_among_all(scope, typed);
    if (chosen < 0)
        chosen = choose_among_all(scope, meant);
    if (chosen >= 0)
        return check_step(scope, (uint32_t)chosen) < 0 ? -1 : chosen;
    const struct metric_traits *traits = find_known(meant);
    if (traits && traits->analysis)
        return refuse_absent(scope, traits);
    explain_unsampled(scope, meant);
    return -1;
}
