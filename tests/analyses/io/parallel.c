/* Each rank writes three blocks of one file through MPI-IO, in three ways, and reads two of them back. */
#include <mpi.h>

#include "scenes.h"

#define BLOCK 100000

static long moved(const MPI_Status *status)
{
    int count;
    MPI_Get_count(status, MPI_BYTE, &count);
    return count;
}

/* As HDF5 does. */
static int write_at_finalize(MPI_Comm, int, void *, void *)
{
    struct tally last = {};
    WROTE(last, write(create(&last, "last"), "end", 3));
    tell("last", last);
    return MPI_SUCCESS;
}

int main(int count, char **arguments)
{
    static char data[BLOCK];
    int rank, key;
    MPI_File file;
    MPI_Status status;
    MPI_Request request;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, write_at_finalize, &key, nullptr);
    if (rank == 0)
        MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
    HOLDS(!MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file));
    MPI_Offset start = (MPI_Offset)rank * 3 * BLOCK;
    long own[2] = {}, all[2];
    MPI_File_write_at(file, start, data, BLOCK, MPI_BYTE, &status);
    own[1] += moved(&status);
    MPI_File_write_at_all(file, start + BLOCK, data, BLOCK, MPI_BYTE, &status);
    own[1] += moved(&status);
    MPI_File_iwrite_at(file, start + 2 * BLOCK, data, BLOCK, MPI_BYTE, &request);
    MPI_Wait(&request, &status); /* NOLINT(clang-analyzer-optin.mpi.MPI-Checker) */
    own[1] += moved(&status);
    MPI_File_read_at(file, start, data, BLOCK, MPI_BYTE, &status);
    own[0] += moved(&status);
    MPI_File_read_at_all(file, start + BLOCK, data, BLOCK, MPI_BYTE, &status);
    own[0] += moved(&status);
    MPI_File_close(&file);
    MPI_Reduce(own, all, 2, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        tell("shared", (struct tally){all[0], all[1], -1});
    return MPI_Finalize();
}
