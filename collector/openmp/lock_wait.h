/* Counts one wait for a lock: by call path, and for the thread's parallel region. */
#pragma once

#include "collector/openmp/team.h"

struct lock_wait {
    struct seat *seat;
    uint64_t start;
};

/* Whether a wait would be counted now. The OpenMP runtime's own locks are part of its other waiting. */
static inline bool lock_wait_is_wanted(void)
{
    return calls_thread() && !role.in_runtime;
}

static inline struct lock_wait lock_wait_begin(void)
{
    struct seat *seat = role.seat;
    role.in_runtime = true;
    if (seat)
        STORE(&seat->is_at_lock, true);
    return (struct lock_wait){seat, stopwatch_now()};
}

enum lock_state {
    LOCK_WAS_BUSY,
    LOCK_MAY_HAVE_BEEN_BUSY, /* it could not be tried, so only the time tells */
    LOCK_WAS_REFUSED,
};

/* `function` is the one that waited. */
void lock_wait_end(struct lock_wait wait, enum lock_state state, const void *function);
