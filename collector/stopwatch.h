/* Times wrapped calls by the processor's own counter, which is several times cheaper to read than the
 * kernel's clock. Safe in a signal handler. It runs only in a measured process that has a probe. */
#pragma once

#include "collector/sys.h"

extern struct stopwatch {
    bool counts_ticks; /* otherwise the counter cannot be trusted, and ticks are nanoseconds */
    uint64_t scale;    /* nanoseconds in 2^32 ticks */
    uint64_t baseline; /* the ticks over which the scale was found */
} stopwatch SHARED(stopwatch);

void stopwatch_init(void);

/* Finds the scale again if the process has lived twice as long by now. */
void stopwatch_refine(void) SHARED(stopwatch_refine);

/* In ticks. */
static inline uint64_t stopwatch_now(void)
{
    return __builtin_expect(stopwatch.counts_ticks, 1) ? arch_ticks() : sys_steady_time();
}

/* The nanoseconds between two readings. */
static inline uint64_t stopwatch_between(uint64_t start, uint64_t end)
{
    uint64_t ticks = excess(end, start);
    if (__builtin_expect(ticks > stopwatch.baseline, 0))
        stopwatch_refine();
    return times_ratio(ticks, stopwatch.scale);
}

static inline uint64_t stopwatch_since(uint64_t start)
{
    return stopwatch_between(start, stopwatch_now());
}
