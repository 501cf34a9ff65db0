/* An MPI program that divides one function's work among its ranks, and repeats the other's in each. */
#include <mpi.h>
#include <time.h>

static volatile double sink;

__attribute__((noinline)) static void divided(int ranks)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC * 6 / 10 / ranks; clock() < end;)
        for (int i = 0; i < 200000; i++)
            sink += i;
}

__attribute__((noinline)) static void repeated(void)
{
    for (clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10; clock() < end;)
        for (int i = 0; i < 200000; i++)
            sink -= i;
}

int main(int argc, char **argv)
{
    int size;
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    repeated();
    divided(size);
    MPI_Finalize();
    return 0;
}
