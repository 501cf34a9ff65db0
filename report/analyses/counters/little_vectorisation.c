/* The program is mostly floating-point arithmetic, and nearly all of that is scalar. */
#include "report/analyses/counters/counters.h"

#define MOST_VECTOR_SHARE 0.1
#define LEAST_FLOPS_PER_INSTRUCTION 0.4
/* Wider instructions do not help cores that wait for memory. */
#define LEAST_IPC 1.0

int find_little_vectorisation(struct summary *summary, struct finding *finding)
{
    double share = counters_of_compute(summary, "vector_share");
    if (!(share < MOST_VECTOR_SHARE &&
          counters_of_compute(summary, "flops_per_instruction") >= LEAST_FLOPS_PER_INSTRUCTION &&
          counters_of_compute(summary, "ipc") >= LEAST_IPC))
        return 0;
    finding->title = "The arithmetic is hardly vectorised.";
    finding->evidence =
        pool_printf(summary->pool, "%s of the floating-point instructions work on vectors; %s.",
                    say_share(share).text, say_hotspots(summary, WORK_COMPUTE, finding));
    finding->advice =
        "Compile with -O3 and this processor's -march, and ask the compiler why those loops stay "
        "scalar (GCC: -fopt-info-vec-missed).";
    return 1;
}
