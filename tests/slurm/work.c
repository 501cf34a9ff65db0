/* Each rank works for 0.1 s of CPU time in a function that bears its true rank, modulo 4, and then does as
 * its argument says:
 *
 *     wait    makes the file ready.RANK, waits for the file go, and works in later_work
 *     abort   the last rank calls MPI_Abort once all have worked
 *     kill    every rank is killed by SIGKILL once all have worked
 *
 * Built without WITH_MPI, it takes its rank from Slurm. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "tests/collector/burn.h"

#define WORK(name)                                                                                           \
    DISTINCT static void name(void)                                                                          \
    {                                                                                                        \
        BURN(100);                                                                                           \
    }
WORK(work_of_rank_0)
WORK(work_of_rank_1)
WORK(work_of_rank_2)
WORK(work_of_rank_3)
WORK(later_work)

static void wait_for_go(int rank)
{
    char ready[32];
    snprintf(ready, sizeof ready, "ready.%d", rank);
    close(creat(ready, 0644));
    while (access("go", F_OK) < 0)
        usleep(20000);
}

int main(int argc, char **argv)
{
    const char *action = argc > 1 ? argv[1] : "", *task = getenv("SLURM_PROCID");
    int rank = task ? (int)strtol(task, nullptr, 10) : 0;
#ifdef WITH_MPI
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
#endif
    void (*const work[])(void) = {work_of_rank_0, work_of_rank_1, work_of_rank_2, work_of_rank_3};
    work[rank % 4]();
    if (strcmp(action, "wait") == 0) {
        wait_for_go(rank);
        later_work();
    }
#ifdef WITH_MPI
    /* Only where it is needed: over TCP, MPICH 4.0 often hangs in MPI_Finalize once ranks have talked. */
    if (strcmp(action, "abort") == 0 || strcmp(action, "kill") == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(action, "abort") == 0 && rank == size - 1)
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (strcmp(action, "kill") != 0)
        MPI_Finalize();
#endif
    if (strcmp(action, "kill") == 0)
        raise(SIGKILL);
    return 0;
}
