/* The cores complete few instructions, and neither cache misses nor branches are known to be why. */
#include <math.h>

#include "report/analyses/counters/counters.h"

#define MOST_IPC 0.5

int find_low_ipc(struct summary *summary, struct finding *finding)
{
    double ipc = counters_of_compute(summary, "ipc");
    if (!(ipc < MOST_IPC) || stake_of(summary, "cache_misses") != 0 ||
        stake_of(summary, "branch_misses") != 0)
        return 0;
    finding->title = "The cores stall for most of their cycles.";
    finding->evidence =
        pool_printf(summary->pool, "A cycle completes %.2f instructions, where 1 to 3 are usual; %s.", ipc,
                    say_hotspots(summary, WORK_COMPUTE, finding));
    finding->advice = isnan(counters_of_compute(summary, "llc_mpki"))
                          ? "The profile 'counters' shows whether cache misses or branches are the cause."
                          : "Look for divisions, denormal numbers, chains of dependent operations, and cache "
                            "lines that several threads write.";
    return 1;
}
