/* Rank 1 sleeps for as many milliseconds as given, while the others wait for it in MPI. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

__attribute__((noipa)) static int dawdle(long milliseconds)
{
    return nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000}, nullptr) != 0;
}

int main(int argc, char **argv)
{
    int rank, status = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1) {
        double start = MPI_Wtime();
        status = dawdle(strtol(argv[1], nullptr, 10));
        printf("dawdle=%f\n", MPI_Wtime() - start);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return status;
}
