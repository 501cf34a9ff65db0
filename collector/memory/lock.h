/* A lock that is held for a few instructions, and needs nothing of libc. Zero is free. */
#pragma once

#include "collector/sys.h"

static inline void lock_take(bool *lock)
{
    for (unsigned tries = 1; EXCHANGE(lock, true); tries++) {
        for (unsigned spins = 0; spins < 200 && LOAD(lock); spins++) {
        }
        /* The holder is off its CPU, and yielding does not help one of lower priority. */
        if (tries > 64)
            SYS(nanosleep, &(struct timespec){.tv_nsec = 50'000}, 0);
        else if (tries > 4)
            SYS(sched_yield);
    }
}

static inline void lock_give(bool *lock)
{
    STORE(lock, false);
}
