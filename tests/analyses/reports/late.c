/* late work|sleep: rank 1 does that before a barrier. */
#include <mpi.h>
#include <string.h>
#include <time.h>

static void work(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC * 2 / 5; clock() < end;)
        for (volatile int i = 0; i < 100000; i = i + 1) {
        }
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1 && strcmp(argv[1], "work") == 0)
        work();
    else if (rank == 1)
        nanosleep(&(struct timespec){1, 400000000}, NULL);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
