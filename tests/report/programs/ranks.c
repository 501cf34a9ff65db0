/* MPI ranks, with the habit that the argument names. They spin only where the habit is to wait, since on a
 * busy machine any wait can be long. */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#include "tests/collector/burn.h"

static DISTINCT void solve(int milliseconds)
{
    BURN(milliseconds);
}

static DISTINCT void refine(int milliseconds)
{
    BURN(milliseconds);
}

static DISTINCT void wait_for_all(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    NO_TAIL_CALL();
}

static DISTINCT void chatter(void)
{
    static char out[1 << 20], in[1 << 20];
    for (double until = thread_milliseconds() + 300; thread_milliseconds() < until;)
        for (int i = 0; i < 200; i++)
            MPI_Sendrecv(out, sizeof out, MPI_BYTE, 0, 0, in, sizeof in, MPI_BYTE, 0, 0, MPI_COMM_SELF,
                         MPI_STATUS_IGNORE);
}

/* Rank 0 sleeps until rank 1 has polled for so long, however busy the machine is. */
static DISTINCT void stall(int rank)
{
    int arrived = 0;
    if (rank == 1) {
        for (double until = thread_milliseconds() + 1400; thread_milliseconds() < until;)
            for (int i = 0; i < 20000; i++)
                MPI_Iprobe(0, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
        MPI_Send(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        return;
    }
    for (; !arrived; usleep(20000))
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &arrived, MPI_STATUS_IGNORE);
    MPI_Recv(nullptr, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* A little start-up in MPI, beside much more of MPI's I/O. */
static DISTINCT void write_together(int rank)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "together.out", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    for (double until = thread_milliseconds() + 600; thread_milliseconds() < until;)
        for (int i = 0; i < 5000; i++)
            MPI_File_write_at(file, rank, "x", 1, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    const char *habit = argc > 1 ? argv[1] : "";
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!strcmp(habit, "stalled")) {
        stall(rank);
    } else if (!strcmp(habit, "writing")) {
        write_together(rank);
    } else if (!strcmp(habit, "chatty")) {
        solve(200);
        chatter();
    } else {
        solve(400);
        refine(!strcmp(habit, "uneven") && rank == 1 ? 900 : 200);
    }
    if (!strcmp(habit, "uneven"))
        wait_for_all();
    MPI_Finalize();
    return 0;
}
