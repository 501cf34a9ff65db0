/* For a few instructions at a time, and never around a call of MPI or the loader. */
#pragma once

#include "collector/sys.h"

static inline void lock(bool *taken)
{
    for (unsigned tries = 1; LOAD(taken) || EXCHANGE(taken, true); tries++)
        if (tries % 256 == 0)
            SYS(sched_yield);
}

static inline void unlock(bool *taken)
{
    STORE(taken, false);
}
