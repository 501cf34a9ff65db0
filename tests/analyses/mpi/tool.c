/* Another tool that uses the profiling interface. */
#include <mpi.h>
#include <stdio.h>

int MPI_Allreduce(const void *out, void *in, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm comm)
{
    puts("the tool saw MPI_Allreduce");
    PMPI_Barrier(comm);
    return PMPI_Allreduce(out, in, count, type, operation, comm);
}
