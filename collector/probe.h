/* A probe is the library of one analysis: librankprof-NAME.so, from collector/NAME/. It is preloaded, ahead
 * of the collector proper, only when its analysis is asked for, and so costs other jobs nothing. It is in
 * every process of such a job, measured or not, and its wrappers can be called before any constructor.
 *
 * A probe counts by call path with calls.h, and by name with ledger.h. */
#pragma once

#include "collector/calls.h"
#include "collector/ledger.h"
#include "collector/next.h"
#include "collector/stopwatch.h"

/* Any may be nullptr. They are called in measured processes only. */
struct probe {
    /* In the thread itself, also the first and the child of a fork, and maybe before the probe's constructors
     * or inside an allocator that is starting. A process that ends calls end_thread for the exiting thread
     * alone, and then end_process. Nothing is called on exec or a kill. */
    void (*begin_thread)(struct thread *thread);
    void (*end_thread)(struct thread *thread);
    void (*end_process)(void);

    /* In the signal handler, after a sample of `weight` ns of CPU time at thread->path. */
    void (*sampled)(struct thread *thread, uint64_t now, uint64_t weight);
    /* In the thread itself: in the signal handler at each tick, also in a pause, and as soon as it has moved
     * to another signal or has paused or resumed the rank. */
    void (*checkpoint)(struct thread *thread);
    /* In the signal handler, for a perf event's signal. Returns whether it was the probe's own. */
    bool (*signalled)(struct thread *thread, const siginfo_t *signal, const mcontext_t *registers);
};

/* Each probe has one: PROBE(io) = {.begin_thread = ...}; */
#define PROBE(name)                                                                                          \
    extern const struct probe rankprof_##name##_probe;                                                       \
    EXPORTED const struct probe rankprof_##name##_probe

/* What `name` means beyond all of our libraries. */
void *probes_find_original(const char *name) SHARED(probes_find_original);
