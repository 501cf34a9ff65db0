/* An MPI program whose ranks work for different times, partly in a recursion. */
#include <mpi.h>
#include <time.h>

static volatile double sink;

__attribute__((noinline)) static void spin(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
        for (int i = 0; i < 100000; i++)
            sink += i;
}

__attribute__((noinline)) static void descend(int depth, double seconds)
{
    if (depth)
        descend(depth - 1, seconds);
    else
        spin(seconds);
}

__attribute__((noinline)) static void heavy(int rank)
{
    descend(3, 0.2 * (1 + rank));
}

__attribute__((noinline)) static void light(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC / 20; clock() < end;)
        for (int i = 0; i < 100000; i++)
            sink -= i;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    light();
    heavy(rank);
    MPI_Finalize();
    return 0;
}
