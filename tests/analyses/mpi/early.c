/* A library that uses MPI before the collector has started, and again later. */
#include <mpi.h>

static void meet(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    __asm__(""); /* keeps the frame */
}

__attribute__((constructor)) static void begin(void)
{
    MPI_Init(0, 0);
    meet();
}

int main(void)
{
    meet();
    meet();
    return MPI_Finalize();
}
