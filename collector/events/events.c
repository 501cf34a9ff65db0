/* EVENT@PERIOD: call paths by PAPI's and perf's events. Each thread has a stream for each of the kernel's
 * events, in user mode only, so that its signals come on the way back to the program and not in a sleep. */
#include <sys/mman.h>

#include "collector/events/stream.h"
#include "collector/probe.h"
#include "collector/signals.h"
#include "collector/timers.h"

struct sampler {
    int signal; /* that its streams send */
    struct stream streams[PLAN_SOURCES_MAX];
};

static struct plan plan;
static struct form metrics[EVENTS_MAX];
static struct stream_kind kinds[PLAN_SOURCES_MAX];
static size_t kind_count;
static THREAD_LOCAL struct sampler *own_sampler;

/* The terms of a sum share its rate, and each sample stands for about its period. */
static struct stream_kind kind_of(const struct plan_event *event, const struct plan_term *term,
                                  struct form *metric)
{
    uint32_t terms = (uint32_t)event->term_count;
    struct stream_kind kind = {.event = event,
                               .code = &plan.sources[term->source],
                               .metric = metric,
                               .weight = (uint64_t)term->weight,
                               .max_rate = MAX(plan.max_rate / terms, 1)};
    if (!event->by_frequency)
        kind.period = MAX(event->period / kind.weight, 1);
    else if (event_is_clock(kind.code))
        kind.period = NS_PER_SECOND / MAX(event->period, 1);
    else
        kind.frequency = MAX(event->period / terms, 1);
    /* A clock interrupts the kernel too, where it takes no sample that could show how often. */
    if (event_is_clock(kind.code) && kind.period < NS_PER_SECOND / kind.max_rate) {
        kind.period = NS_PER_SECOND / kind.max_rate;
        stream_note_stretched(&kind);
    }
    return kind;
}

static void prepare(void)
{
    plan_read(&plan, ENV_EVENTS);
    for (size_t i = 0; i < MIN(plan.event_count, EVENTS_MAX); i++) {
        const struct plan_event *event = &plan.events[i];
        struct raw_column *column = &metrics[i].description.columns[0];
        const char *unit = event_is_clock(&plan.sources[event->terms[0].source]) ? "ns" : "count";
        static_assert(sizeof column->name == sizeof event->name);
        memcpy(column->name, event->name, sizeof column->name);
        memcpy(column->unit, unit, strlen(unit));
        for (size_t term = 0; term < event->term_count && kind_count < PLAN_SOURCES_MAX; term++) {
            kinds[kind_count] = kind_of(event, &event->terms[term], &metrics[i]);
            /* A counter's interrupt comes late, and may find the thread just inside a system call. */
            process.timers_interrupt |= event_is_hardware(kinds[kind_count++].code);
        }
    }
}

static void start_streams(struct sampler *sampler, struct thread *thread)
{
    sampler->signal = signals_current();
    for (size_t i = 0; i < kind_count; i++)
        stream_start(&sampler->streams[i], thread);
}

static void stop_streams(struct sampler *sampler, struct thread *thread)
{
    bool is_stale = false;
    for (size_t i = 0; i < kind_count; i++)
        is_stale |= sampler->streams[i].event.page && !mapped_event_is_live(&sampler->streams[i].event);
    if (is_stale)
        mapped_events_refresh();
    for (size_t i = 0; i < kind_count; i++)
        stream_stop(&sampler->streams[i], thread);
}

/* The child of a fork has its parent's sampler, wiped. */
static void begin_thread(struct thread *thread)
{
    static bool is_prepared;
    if (!EXCHANGE(&is_prepared, true))
        prepare();
    struct sampler *sampler = own_sampler;
    own_sampler = nullptr;
    if (!kind_count || !thread->owns_slot || !(sampler = sampler ?: mapped_events_memory(sizeof *sampler)))
        return;
    for (size_t i = 0; i < kind_count; i++)
        sampler->streams[i] = (struct stream){.kind = &kinds[i]};
    uint64_t mask = sys_mask(SIG_BLOCK, ALL_SIGNALS);
    start_streams(sampler, thread);
    own_sampler = sampler;
    sys_mask(SIG_SETMASK, mask);
}

static void end_thread(struct thread *thread)
{
    if (!own_sampler)
        return;
    uint64_t mask = sys_mask(SIG_BLOCK, ALL_SIGNALS);
    stop_streams(own_sampler, thread);
    SYS(munmap, own_sampler, sizeof *own_sampler);
    own_sampler = nullptr;
    sys_mask(SIG_SETMASK, mask);
}

static void follow_signal(struct thread *thread)
{
    if (!own_sampler || !own_sampler->signal || own_sampler->signal == signals_current())
        return;
    uint64_t mask = sys_mask(SIG_BLOCK, ALL_SIGNALS);
    stop_streams(own_sampler, thread);
    start_streams(own_sampler, thread);
    sys_mask(SIG_SETMASK, mask);
}

static void checkpoint(struct thread *thread)
{
    follow_signal(thread);
    for (size_t i = 0; own_sampler && i < kind_count; i++)
        stream_enter_handler(&own_sampler->streams[i]);
}

static void drop_own_samples(struct thread *, uint64_t, uint64_t)
{
    for (size_t i = 0; own_sampler && i < kind_count; i++)
        stream_drop_own(&own_sampler->streams[i]);
}

/* Signals that are pending together arrive as one, so the rings say which events have fired. */
static bool signalled(struct thread *thread, const siginfo_t *signal, const mcontext_t *registers)
{
    for (size_t i = 0; own_sampler && i < kind_count; i++)
        stream_drain(&own_sampler->streams[i], thread, registers);
    drop_own_samples(thread, 0, 0);
    follow_signal(thread);
    return timers_perf_owner(signal) == PERF_OF_PROBE;
}

PROBE(events) = {.begin_thread = begin_thread,
                 .end_thread = end_thread,
                 .sampled = drop_own_samples,
                 .checkpoint = checkpoint,
                 .signalled = signalled};
