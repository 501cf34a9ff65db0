/* Spends 0.6 s of CPU time computing and 0.6 s in naps, by turns. A napping thread runs in bursts so short
 * that the kernel's tick mostly misses them. */
#include <unistd.h>

#include "tests/collector/burn.h"

enum { TURNS = 60, TURN_MS = 10 };

DISTINCT static void computing(void)
{
    BURN(TURN_MS);
}

DISTINCT static void napping(void)
{
    for (double until = thread_milliseconds() + TURN_MS; thread_milliseconds() < until;)
        usleep(1);
}

int main(void)
{
    for (int turn = 0; turn < TURNS; turn++) {
        computing();
        napping();
    }
    return 0;
}
