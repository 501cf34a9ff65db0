/* What the calls of rankprof.h cost. Prints LABEL NANOSECONDS lines. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "include/rankprof.h"

#define ROUNDS 9
#define TURNS 20000

static double thread_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void enter_region(void)
{
    rankprof_region_begin("compute_forces");
    rankprof_region_end("compute_forces");
}

static void turn_twice(void)
{
    rankprof_pause();
    rankprof_resume();
}

static void measure(const char *label, void (*operation)(void))
{
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = thread_nanoseconds();
        for (int turn = 0; turn < TURNS; turn++)
            operation();
        double each = (thread_nanoseconds() - start) / TURNS;
        best = each < best ? each : best;
    }
    printf("%s %.1f\n", label, best);
}

int main(void)
{
    measure("begin+end", enter_region);
    measure("pause+resume", turn_twice);
    return 0;
}
