/* MPI ranks, with the habit that the argument names. They spin only where the habit is to wait, since on a
 * busy machine any wait can be long. */
#include <mpi.h>
#include <string.h>

#include "tests/report/programs/spin.h"

static DISTINCT void solve(int milliseconds)
{
    SPIN(milliseconds);
}

static DISTINCT void refine(int milliseconds)
{
    SPIN(milliseconds);
}

static DISTINCT void wait_for_all(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    NO_TAIL_CALL();
}

static DISTINCT void chatter(void)
{
    static char out[1 << 20], in[1 << 20];
    for (double until = thread_milliseconds() + 500; thread_milliseconds() < until;)
        for (int i = 0; i < 200; i++)
            MPI_Sendrecv(out, sizeof out, MPI_BYTE, 0, 0, in, sizeof in, MPI_BYTE, 0, 0, MPI_COMM_SELF,
                         MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const char *habit = argc > 1 ? argv[1] : "";
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    solve(400);
    refine(!strcmp(habit, "uneven") && rank == 1 ? 900 : 200);
    if (!strcmp(habit, "uneven"))
        wait_for_all();
    if (!strcmp(habit, "chatty"))
        chatter();
    MPI_Finalize();
    return 0;
}
