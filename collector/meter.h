/* Decides how much CPU time each sample stands for, and accounts for what none does, so that the
 * arena's total is the kernel's. What is used in a pause is set aside. Safe in the signal handler. */
#pragma once

#include <sys/resource.h>

#include "collector/timers.h"

/* These act on the calling thread. meter_weigh returns 0 when no sample is due. */
void meter_begin(struct thread *thread);
uint64_t meter_weigh(struct thread *thread, enum sample_source source, uint64_t now);
void meter_end(struct thread *thread);

/* The calling thread, with samples held off, has just paused or resumed the rank, when its CPU clock read
 * `clock`. Its own time is then divided exactly, and other threads' by their samples. */
void meter_turn(struct thread *thread, uint64_t clock, uint64_t word_before, struct moment now);

/* The calling thread's CPU clock, less what it used in pauses. It can step back by a sample's worth. */
uint64_t meter_measured_clock(const struct thread *thread, struct moment now);

/* Whatever the process has used beyond its threads' accounts is unsampled: loading, an earlier image,
 * threads that are still running or that libc started for itself. */
void meter_settle_process(struct raw_file_slot *slot, const struct rusage *usage, struct moment now);

/* In a rank's first process, stores what the kernel has charged to it and its children so far. */
void meter_note_family(void);

/* The CPUs that the calling thread may use. */
void meter_note_placement(struct raw_file_slot *slot);

static inline uint64_t timeval_nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

static inline struct rusage meter_usage(int who)
{
    struct rusage usage = {};
    SYS(getrusage, who, &usage);
    return usage;
}

static inline uint64_t usage_cpu_time(const struct rusage *usage)
{
    return timeval_nanoseconds(usage->ru_utime) + timeval_nanoseconds(usage->ru_stime);
}
