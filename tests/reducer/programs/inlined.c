/* Spends its time two inlined calls deep, which are made from two lines. */
#include <time.h>

static volatile double sink;

static inline __attribute__((always_inline)) void innermost(int round)
{
    sink = sink * 0.5 + round; /* the hot line */
}

static inline __attribute__((always_inline)) void middle(int rounds)
{
    for (int round = 0; round < rounds; round++)
        innermost(round);
}

__attribute__((noinline)) static void outer(int rounds)
{
    middle(rounds);
    middle(rounds + 1);
}

int main(int argc, char **)
{
    while (clock() < CLOCKS_PER_SEC / 4)
        outer(argc * 100000);
    return 0;
}
