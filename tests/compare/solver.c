/* Spends a known CPU time in each function, given in hundredths of a second.
 * Usage: solver ASSEMBLE SMOOTH_IN_SOLVE SMOOTH_IN_REFINE [SLEEP]
 * With -DREVISED its lines and addresses move, and it has one more function. */
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile double sink;

#define WORK(hundredths)                                                                                     \
    for (clock_t end = clock() + (hundredths) * (CLOCKS_PER_SEC / 100); clock() < end;)                      \
        for (int i = 0; i < 200000; i++)                                                                     \
    sink += i

#ifdef REVISED
#line 100
__attribute__((noinline)) static void validate(void)
{
    WORK(20);
}
#endif

__attribute__((always_inline)) static inline void fill(long time)
{
    WORK(time);
}

__attribute__((noinline)) static void assemble(long time)
{
    fill(time);
}

__attribute__((noinline)) static void smooth(long time)
{
    WORK(time);
}

__attribute__((noinline)) static void solve(int level, long time)
{
    if (level)
        solve(level - 1, time);
    else
        smooth(time);
}

__attribute__((noinline)) static void refine(long time)
{
    smooth(time);
}

int main(int argc, char **argv)
{
#ifdef REVISED
    validate();
#endif
    assemble(strtol(argv[1], nullptr, 10));
    solve(2, strtol(argv[2], nullptr, 10));
    refine(strtol(argv[3], nullptr, 10));
    if (argc > 4)
        usleep(10000 * strtol(argv[4], nullptr, 10));
    return 0;
}
