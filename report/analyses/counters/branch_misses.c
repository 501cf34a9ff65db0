/* Mispredicted branches cost a good part of the cycles. */
#include <math.h>

#include "report/analyses/counters/counters.h"

/* Cycles for each, which is the low end for current processors. */
#define PENALTY 15
#define LEAST_SHARE 0.2

int find_branch_misses(struct summary *summary, struct finding *finding)
{
    double mpki = counters_of_compute(summary, "branch_mpki");
    double share = PENALTY * mpki / 1000 * counters_of_compute(summary, "ipc");
    if (!(share >= LEAST_SHARE))
        return 0;
    struct pool *pool = summary->pool;
    finding->stake = as_elapsed(summary, fmin(share, 1) * summary->hotspots->of_kind[WORK_COMPUTE]);
    finding->title = pool_printf(pool, "Mispredicted branches cost about %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence = pool_printf(pool, "There are %.0f in 1,000 instructions, at some %d cycles each; %s.",
                                    mpki, PENALTY, say_hotspots(summary, WORK_COMPUTE, finding));
    finding->advice =
        "Sort or group the data that decides them, or compute both sides and select; the profile "
        "branch-misses@f200 shows where they happen.";
    return 1;
}
