/* Spends CPU time in the calling function itself, by the thread's clock, so that load does not matter. */
#pragma once

#include <time.h>

/* Not inlined, merged with a twin, or left by a jump. */
#define DISTINCT __attribute__((noinline, used))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

static inline double clock_milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static inline double thread_milliseconds(void)
{
    return clock_milliseconds(CLOCK_THREAD_CPUTIME_ID);
}

/* It seldom reads the thread's clock. Each reading lets a busy kernel switch threads between two ticks, and a
 * thread that is always switched out so is never sampled. */
#define BURN(milliseconds)                                                                                   \
    for (double until = thread_milliseconds() + (milliseconds), to_burn;                                     \
         (to_burn = until - thread_milliseconds()) > 0;)                                                     \
        for (double look_at = clock_milliseconds(CLOCK_MONOTONIC) + to_burn;                                 \
             clock_milliseconds(CLOCK_MONOTONIC) < look_at;)                                                 \
            for (unsigned turn = 0; turn < 50000 + __LINE__; turn++)                                         \
    __asm__ volatile("")
