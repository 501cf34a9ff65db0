/* Counts for each thread. They go to the raw file at every tick sample, so a kill loses only the last few
 * milliseconds. The events are never pinned: those of a program that uses PAPI itself are, and so come first.
 */
#include <sys/mman.h>

#include "collector/counters/gauge.h"
#include "collector/counters/other_thread.h"
#include "collector/counters/tally.h"
#include "collector/meter.h"
#include "collector/probe.h"
#include "common/formula.h"

/* CPU time between readings, where each takes a nap of some 60 microseconds. */
#define LAGGING_INTERVAL (NS_PER_SECOND / 10)
#define LIVING_MAX 512

struct counters {
    int tid;
    struct counters **listed; /* its place among the living, or nullptr */
    bool is_busy;             /* being read, by its own thread or by the one that exits */
    bool was_open;            /* at the last reading, and so for what has been counted since */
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

/* Whoever takes one out has the right to end it. */
static struct counters *living[LIVING_MAX];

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

/* Takes all the gauges' readings, or none. */
static void advance(struct counters *counters, uint64_t clock, struct rusage usage, bool is_own)
{
    usage.ru_nvcsw -= MIN(usage.ru_nvcsw, (long)counters->naps);
    struct reading now[PLAN_SOURCES_MAX];
    const size_t count = plan.source_count;
    for (size_t i = 0; i < count; i++)
        if (!gauge_read(&counters->gauges[i], &plan.sources[i], &usage, is_own, &now[i]))
            return;
    for (size_t i = 0; i < count; i++)
        gauge_advance(&counters->gauges[i], now[i], counters->was_open ? &counters->sums[i] : nullptr);
    if (counters->was_open) {
        counters->time += excess(clock, counters->clock);
        counters->time_entry[TALLY_ENABLED_TIME] += excess(clock, counters->clock);
        write_entries(counters);
    }
    counters->clock = clock;
}

static void update(struct counters *counters, bool is_last)
{
    bool is_open = steering_is_open();
    uint64_t clock = sys_clock(CLOCK_THREAD_CPUTIME_ID);
    if (counters->lags) {
        bool is_due = is_open && excess(clock, counters->clock) >= LAGGING_INTERVAL;
        if (!is_due && !is_last && is_open == counters->was_open)
            return;
        mapped_events_refresh();
        counters->naps++;
    }
    advance(counters, clock, counters->needs_usage ? meter_usage(RUSAGE_THREAD) : (struct rusage){}, true);
    counters->was_open = is_open;
}

static void checkpoint(struct thread *)
{
    struct counters *counters = own_counters;
    if (!counters || !counters->time_entry || EXCHANGE(&counters->is_busy, true))
        return;
    update(counters, false);
    STORE(&counters->is_busy, false);
}

static void enlist(struct counters *counters)
{
    for (size_t i = 0; i < LIVING_MAX && !counters->listed; i++) {
        struct counters *none = nullptr;
        if (!LOAD(&living[i]) && REPLACE(&living[i], &none, counters))
            counters->listed = &living[i];
    }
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
    if (own_counters) {
        SYS(munmap, EXCHANGE(&own_counters, nullptr), sizeof *own_counters);
        for (size_t i = 0; i < LIVING_MAX; i++)
            living[i] = nullptr;
    }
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
    advance(counters, sys_clock(CLOCK_THREAD_CPUTIME_ID), meter_usage(RUSAGE_THREAD), true);
    counters->was_open = steering_is_open();
    counters->tid = thread->tid;
    enlist(counters);
    STORE(&own_counters, counters);
}

static void end_thread(struct thread *)
{
    struct counters *counters = EXCHANGE(&own_counters, nullptr), *listed = counters;
    if (!counters || (counters->listed && !REPLACE(counters->listed, &listed, nullptr)))
        return;
    /* A handler of the program's may have interrupted a checkpoint to exit. */
    if (!EXCHANGE(&counters->is_busy, true))
        update(counters, true);
    for (size_t i = 0; i < plan.source_count; i++)
        gauge_close(&counters->gauges[i]);
    SYS(munmap, counters, sizeof *counters);
}

/* OpenMP's workers never end, and would lack all since their last sample. */
static void end_process(void)
{
    for (size_t i = 0; i < LIVING_MAX; i++) {
        struct counters *counters = LOAD(&living[i]) ? EXCHANGE(&living[i], nullptr) : nullptr;
        if (counters && counters->time_entry && !EXCHANGE(&counters->is_busy, true))
            advance(counters, other_thread_clock(counters->tid),
                    counters->needs_usage ? other_thread_usage(counters->tid) : (struct rusage){}, false);
    }
}

PROBE(counters) = {.begin_thread = begin_thread,
                   .end_thread = end_thread,
                   .end_process = end_process,
                   .checkpoint = checkpoint};
