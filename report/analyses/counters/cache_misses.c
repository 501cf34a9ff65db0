/* The cores complete little, and often fetch from memory. Prefetching hides an unknown part of that, so there
 * is no stake. */
#include "report/analyses/counters/counters.h"

#define LEAST_MPKI 10
#define MOST_IPC 1.0

int find_cache_misses(struct summary *summary, struct finding *finding)
{
    double mpki = counters_of_compute(summary, "llc_mpki"), ipc = counters_of_compute(summary, "ipc");
    if (!(mpki >= LEAST_MPKI && ipc < MOST_IPC))
        return 0;
    finding->title = "The cores wait for memory.";
    finding->evidence = pool_printf(
        summary->pool, "%.0f of 1,000 instructions miss the last cache, and a cycle completes %.2f; %s.",
        mpki, ipc, say_hotspots(summary, WORK_COMPUTE, finding));
    finding->advice =
        "Walk arrays in the order in which they are stored, and block loops to fit the cache; the "
        "profile cache-misses@f200 shows where they happen.";
    return 1;
}
