/* Counts for each thread. They go to the raw file at every tick sample, so a kill loses only the last few
 * milliseconds. The events are never pinned: those of a program that uses PAPI itself are, and so come first.
 */
#include <sys/mman.h>

#include "collector/counters/gauge.h"
#include "collector/counters/tally.h"
#include "collector/meter.h"
#include "collector/probe.h"
#include "common/formula.h"

/* CPU time between readings, where each takes a nap of some 60 microseconds. */
#define LAGGING_INTERVAL (NS_PER_SECOND / 10)

struct counters {
    volatile bool is_busy; /* the signal can interrupt a checkpoint that the program caused */
    bool was_open;         /* at the last reading, and so for what has been counted since */
    bool lags, needs_usage;
    uint64_t clock, time; /* at the last reading, and how much of it was outside pauses */
    uint64_t naps;
    uint64_t *time_entry;
    struct {
        uint64_t *entry; /* which earlier threads in the slot have added to; nullptr unless it is counted */
        uint64_t added[TALLY_COLUMNS];
    } events[PLAN_EVENTS_MAX];
    struct gauge gauges[PLAN_SOURCES_MAX];
    struct reading sums[PLAN_SOURCES_MAX];
};

static struct form ledger = {
    .description = {LEDGER_COUNTERS, {{"count", "count"}, {"enabled_time", "ns"}, {"waiting_time", "ns"}}}};
static struct plan plan;
static THREAD_LOCAL struct counters *own_counters;

static void read_gauges(struct counters *counters, bool is_measured)
{
    struct rusage usage = counters->needs_usage ? meter_usage(RUSAGE_THREAD) : (struct rusage){};
    usage.ru_nvcsw -= MIN(usage.ru_nvcsw, (long)counters->naps);
    for (size_t i = 0; i < plan.source_count; i++)
        gauge_advance(&counters->gauges[i], &plan.sources[i], &usage,
                      is_measured ? &counters->sums[i] : nullptr);
}

/* An estimate can shrink, which the addition's wrapping takes care of. */
static void write_entries(struct counters *counters)
{
    for (size_t i = 0; i < plan.event_count; i++) {
        uint64_t tally[TALLY_COLUMNS], *entry = counters->events[i].entry, *added = counters->events[i].added;
        tally_event(&plan.events[i], counters->sums, counters->time, tally);
        for (size_t column = 0; entry && column < TALLY_COLUMNS; column++) {
            entry[column] += tally[column] - added[column];
            added[column] = tally[column];
        }
    }
}

static void update(struct counters *counters, bool is_last)
{
    bool is_open = steering_is_open();
    uint64_t clock = sys_clock(CLOCK_THREAD_CPUTIME_ID), time = excess(clock, counters->clock);
    if (counters->lags) {
        if (!is_last && is_open == counters->was_open && (!is_open || time < LAGGING_INTERVAL))
            return;
        mapped_events_refresh();
        counters->naps++;
    }
    read_gauges(counters, counters->was_open);
    if (counters->was_open) {
        counters->time += time;
        counters->time_entry[TALLY_ENABLED_TIME] += time;
        write_entries(counters);
    }
    counters->clock = clock;
    counters->was_open = is_open;
}

static void checkpoint(struct thread *)
{
    struct counters *counters = own_counters;
    if (!counters || !counters->time_entry || counters->is_busy)
        return;
    counters->is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    update(counters, false);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    counters->is_busy = false;
}

static bool open_sources(struct counters *counters, const struct plan_event *event)
{
    for (const struct plan_term *term = event->terms; term < event->terms + event->term_count; term++) {
        struct gauge *gauge = &counters->gauges[term->source];
        long status = gauge->method == GAUGE_CLOSED ? gauge_open(gauge, &plan.sources[term->source]) : 0;
        if (status < 0) {
            plan_note(event, " was not counted in some threads: ", mapped_event_failure(status));
            return false;
        }
        counters->lags |= gauge_lags(gauge);
        counters->needs_usage |= gauge->method == GAUGE_USAGE;
    }
    return true;
}

/* The child of a fork has its parent's counters, wiped. */
static void begin_thread(struct thread *thread)
{
    static bool is_prepared;
    if (!EXCHANGE(&is_prepared, true))
        plan_read(&plan, ENV_COUNTERS);
    if (own_counters)
        SYS(munmap, EXCHANGE(&own_counters, nullptr), sizeof *own_counters);
    uint64_t *time_entry = plan.event_count && thread->owns_slot
                               ? ledger_entry(&ledger, thread->slot, FORMULA_CPU_TIME, 0)
                               : nullptr;
    struct counters *counters = time_entry ? mapped_events_memory(sizeof *counters) : nullptr;
    if (!counters)
        return;
    counters->time_entry = time_entry;
    for (size_t i = 0; i < plan.event_count; i++)
        if (open_sources(counters, &plan.events[i]))
            counters->events[i].entry = ledger_entry(&ledger, thread->slot, plan.events[i].name, 0);
    read_gauges(counters, false);
    counters->clock = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    counters->was_open = steering_is_open();
    STORE(&own_counters, counters);
}

static void end_thread(struct thread *)
{
    struct counters *counters = EXCHANGE(&own_counters, nullptr);
    if (!counters)
        return;
    /* A handler of the program's may have interrupted a checkpoint to exit. */
    if (!counters->is_busy)
        update(counters, true);
    for (size_t i = 0; i < plan.source_count; i++)
        gauge_close(&counters->gauges[i]);
    SYS(munmap, counters, sizeof *counters);
}

PROBE(counters) = {.begin_thread = begin_thread, .end_thread = end_thread, .checkpoint = checkpoint};
