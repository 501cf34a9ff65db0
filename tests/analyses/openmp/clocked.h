/* Work that the program times itself, so that a test can compare a profile with what really happened. */
#pragma once

#include <stdio.h>
#include <time.h>

static inline double seconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

__attribute__((noinline, unused)) static double now(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

/* Uses this much CPU time, and returns the elapsed time. */
__attribute__((noinline, unused)) static double toil(double seconds)
{
    double start = now(), end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + seconds;
    while (seconds_on(CLOCK_THREAD_CPUTIME_ID) < end)
        for (int i = 0; i < 20000; i++)
            __asm__ volatile("");
    return now() - start;
}

/* As a variable of the shell. */
static inline void tell(const char *name, double value)
{
    printf("%s=%.9f\n", name, value);
}

/* Keeps a function's frame on the stack during its last call. */
#define STAY __asm__ volatile("" ::: "memory")
