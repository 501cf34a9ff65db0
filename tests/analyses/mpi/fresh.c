/* Sends one message in each of many communicators, whose peers the probe must look up anew. */
#include <mpi.h>

int main(void)
{
    MPI_Init(nullptr, nullptr);
    for (int out = 0, in; out < 20000; out++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_SELF, 0, 0, &comm);
        MPI_Sendrecv(&out, 1, MPI_INT, 0, 0, &in, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
    }
    return MPI_Finalize();
}
