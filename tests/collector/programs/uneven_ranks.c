/* Rank r works r + 1 units and then spins in MPI. Each prints "RANK NAME SECONDS" for both phases. */
#include <mpi.h>
#include <stdio.h>

#include "tests/collector/burn.h"

DISTINCT static void working(int rank)
{
    BURN(250 * (rank + 1));
}

DISTINCT static void waiting(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double worked = 0, waited = 0;
    for (int round = 0; round < 3; round++) {
        double start = thread_milliseconds();
        working(rank);
        double middle = thread_milliseconds();
        waiting();
        worked += middle - start;
        waited += thread_milliseconds() - middle;
    }
    printf("%d working %.6f\n%d waiting %.6f\n", rank, worked / 1000, rank, waited / 1000);
    MPI_Finalize();
    return 0;
}
