/* The rank that is most likely to hold the others up by being off the CPU. */
#pragma once

#include "report/findings/finder.h"

/* Seconds: its own, and sums over all the selected ranks. */
struct stall {
    const struct profile_rank *rank; /* nullptr if there is none */
    double off, all_off;             /* outside MPI */
    double mpi, all_mpi;
    const char *places, *advice; /* where it is blocked, if that was measured */
};

/* From the wallclock analysis. Points the finding at the place. */
int measure_stall(struct scope *scope, struct stall *stall, struct finding *finding);
