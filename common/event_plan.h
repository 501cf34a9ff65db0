/* How events reach the collector. On each node rankprof-events turns names into what the kernel takes, and
 * prints a plan for the tasks' environment. So neither PAPI nor libpfm enters a measured process.
 *
 * A plan is records that each end in ';'. A record is a letter and its fields, between which is '|':
 *
 *     P processor|max_rate                          always first
 *     S type|config|config1|config2|bp_type|flags   a source: one event of the kernel's
 *     E name|period|by_frequency                    an event as users know it
 *     T source|weight                               the last event counts `weight` for each of that source's
 *     F name|unit|formula                           a metric, to be kept with the counts
 *     N text                                        a note for the reports
 */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "common/event_code.h"

#define PLAN_PROGRAM PKGLIBDIR "/rankprof-events"

#define PLAN_EVENTS_MAX 48
#define PLAN_SOURCES_MAX 48
#define PLAN_METRICS_MAX 64

/* The ledgers of the counters and events analyses. */
#define LEDGER_COUNTERS "counters"
#define LEDGER_FORMULAS "counter_formulas"
#define LEDGER_EVENTS "events"

static inline struct perf_event_attr event_attributes(const struct event_code *code)
{
    return (struct perf_event_attr){
        .size = PERF_ATTR_SIZE_VER1,
        .type = code->type,
        .config = code->config,
        .config1 = code->config1,
        .config2 = code->config2,
        .bp_type = code->bp_type,
        .exclude_user = !!(code->flags & EVENT_NOT_IN_USER),
        .exclude_kernel = !(code->flags & EVENT_IN_KERNEL),
        .exclude_hv = 1,
    };
}

/* Asks for samples that each hold a struct event_sample, the newest first. */
static inline void event_ask_for_samples(struct perf_event_attr *attributes, uint64_t period,
                                         bool by_frequency)
{
    attributes->sample_period = period;
    attributes->freq = by_frequency;
    attributes->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_READ;
    attributes->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attributes->write_backward = 1;
}

/* Whether the processor's own counters count it. */
static inline bool event_is_hardware(const struct event_code *code)
{
    return code->type != PERF_TYPE_SOFTWARE && code->type != PERF_TYPE_TRACEPOINT &&
           code->type != PERF_TYPE_BREAKPOINT && code->type != EVENT_TYPE_RUSAGE;
}

/* Whether its counts are nanoseconds. */
static inline bool event_is_clock(const struct event_code *code)
{
    return code->type == PERF_TYPE_SOFTWARE &&
           (code->config == PERF_COUNT_SW_CPU_CLOCK || code->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* Whether its code means something else on another kind of processor, or under another kernel. */
static inline bool event_is_local(const struct event_code *code)
{
    return code->type == PERF_TYPE_RAW || code->type == PERF_TYPE_TRACEPOINT ||
           (code->type >= PERF_TYPE_MAX && code->type != EVENT_TYPE_RUSAGE);
}

/* The maker and model of this processor. */
static inline uint64_t event_processor(void)
{
#ifdef __x86_64__
    unsigned version, maker, unused[3];
    __cpuid(0, unused[0], maker, unused[1], unused[2]);
    __cpuid(1, version, unused[0], unused[1], unused[2]);
    (void)unused;
    return (uint64_t)maker << 32 | version;
#else
    uint64_t id;
    __asm__ volatile("mrs %0, midr_el1" : "=r"(id)); /* which Linux emulates */
    return id & 0xff00fff0;
#endif
}
