/* Spends CPU time in the calling function itself, by the thread's clock, so that load does not matter. */
#pragma once

#include <time.h>

/* Not inlined, merged with a twin, or left by a jump. */
#define DISTINCT __attribute__((noinline, used))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

static inline double thread_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

#define BURN(milliseconds)                                                                                   \
    for (double until = thread_milliseconds() + (milliseconds); thread_milliseconds() < until;)              \
        for (unsigned turn = 0; turn < 50000 + __LINE__; turn++)                                             \
    __asm__ volatile("")
