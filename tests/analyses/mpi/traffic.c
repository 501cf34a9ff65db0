/* See traffic.h. */
#include "traffic.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the calls that make and end requests

#define MANY 300

int rank;
FILE *expected;
static int next, previous, out[1024], in[1024];

static void blocking(void)
{
    MPI_Datatype strided;
    MPI_Type_vector(4, 2, 3, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Status status;
    MPI_Message message;
    int count;
    if (rank == 0) {
        CALL(64, Send, out, 2, strided, 1, 7, MPI_COMM_WORLD), SENT(1, 64);
        CALL(12, Ssend, out, 3, MPI_INT, 1, 8, MPI_COMM_WORLD), SENT(1, 12);
        CALL(0, Send, out, 0, MPI_INT, 1, 9, MPI_COMM_WORLD), SENT(1, 0);
        CALL(4000, Send, out, 1000, MPI_INT, 2, 9, MPI_COMM_WORLD), SENT(2, 4000);
    } else if (rank == 1) {
        CALL(64, Recv, in, 1024, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_INT, &count);
        CHECK(count == 16 && status.MPI_SOURCE == 0 && status.MPI_TAG == 7 && in[2] == 3);
        CALL(0, Probe, 0, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CALL(12, Recv, in, 1024, MPI_INT, 0, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CALL(0, Recv, in, 1024, MPI_INT, 0, 9, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        CALL(0, Mprobe, 0, 9, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        CALL(4000, Mrecv, in, 1024, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
    MPI_Type_free(&strided);
    CALL(0, Send, out, 5, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    CALL(0, Recv, in, 5, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CALL(0, Barrier, MPI_COMM_WORLD);
    CALL(40, Sendrecv, out, 5, MPI_INT, next, 0, in, 99, MPI_INT, previous, 0, MPI_COMM_WORLD,
         MPI_STATUS_IGNORE),
        SENT(next, 20);
    CALL(16, Sendrecv_replace, in, 2, MPI_INT, previous, 0, next, 0, MPI_COMM_WORLD, &status),
        SENT(previous, 8);
    CHECK(in[0] == out[0]);
}

static void post(MPI_Request requests[3], int count)
{
    requests[0] = MPI_REQUEST_NULL;
    CALL(4 * count, Isend, out, count, MPI_INT, next, 1, MPI_COMM_WORLD, &requests[1]), SENT(next, 4 * count);
    CALL(4 * count, Irecv, in, 1024, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &requests[2]);
}

static void every_completion(void)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    int done, index, indices[3];
    post(requests, 1);
    CALL(0, Waitall, 3, requests, statuses);
    CHECK(statuses[2].MPI_SOURCE == previous && requests[2] == MPI_REQUEST_NULL);
    post(requests, 2);
    for (int i = 0; i < 3; i++)
        CALL(0, Wait, &requests[i], MPI_STATUS_IGNORE);
    for (post(requests, 4), index = 0; index != MPI_UNDEFINED;)
        CALL(0, Waitany, 3, requests, &index, MPI_STATUS_IGNORE);
    for (post(requests, 8), done = 0; done != MPI_UNDEFINED;)
        CALL(0, Waitsome, 3, requests, &done, indices, MPI_STATUSES_IGNORE);
    for (post(requests, 16), done = 0; !done;)
        CALL(0, Testall, 3, requests, &done, MPI_STATUSES_IGNORE);
    for (post(requests, 32), done = 0; !done || index != MPI_UNDEFINED;)
        CALL(0, Testany, 3, requests, &index, &done, MPI_STATUS_IGNORE);
    for (post(requests, 64), done = 0; done != MPI_UNDEFINED;)
        CALL(0, Testsome, 3, requests, &done, indices, statuses);
    for (post(requests, 128), index = 0; index < 3; index += done)
        CALL(0, Test, &requests[index], &done, MPI_STATUS_IGNORE);

    CALL(0, Irecv, in, 9, MPI_INT, previous, 99, MPI_COMM_WORLD, requests);
    CALL(0, Iprobe, previous, 99, MPI_COMM_WORLD, &done, MPI_STATUS_IGNORE);
    CALL(0, Cancel, requests);
    CALL(0, Wait, requests, MPI_STATUS_IGNORE);
}

static void many_requests(void)
{
    MPI_Request requests[2 * MANY];
    for (int i = 0; i < MANY; i++) {
        CALL(4, Irecv, &in[2 * i], 2, MPI_INT, previous, 2, MPI_COMM_WORLD, &requests[i]);
        CALL(4, Isend, &out[i], 1, MPI_INT, next, 2, MPI_COMM_WORLD, &requests[MANY + i]), SENT(next, 4);
    }
    CALL(0, Waitall, 2 * MANY, requests, MPI_STATUSES_IGNORE);
    CHECK(in[2 * (MANY - 1)] == 1000 * previous + MANY - 1);
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Comm reversed;
    CALL(0, Comm_split, MPI_COMM_WORLD, 0, -rank, &reversed);
    CALL(0, Recv_init, in, 100, MPI_INT, RANKS - 1 - previous, 3, reversed, &requests[0]);
    CALL(0, Send_init, out, 6, MPI_INT, RANKS - 1 - next, 3, reversed, &requests[1]);
    CALL(0, Comm_free, &reversed);
    for (int i = 0; i < 3; i++) {
        CALL(48, Startall, 2, requests), SENT(next, 24);
        CALL(0, Waitall, 2, requests, MPI_STATUSES_IGNORE);
        CALL(0, Waitall, 2, requests, MPI_STATUSES_IGNORE);
    }
    CALL(24, Start, &requests[0]);
    CALL(24, Start, &requests[1]), SENT(next, 24);
    CALL(0, Waitall, 2, requests, MPI_STATUSES_IGNORE);
    CALL(0, Request_free, &requests[0]);
    CALL(0, Request_free, &requests[1]);
}

/* Each is likely to get the handle of the one before, and numbers the ranks differently. */
static void communicators(void)
{
    MPI_Comm comm, inter;
    for (int shift = 0; shift < RANKS; shift++) {
        CALL(0, Comm_split, MPI_COMM_WORLD, 0, (rank + shift) % RANKS, &comm);
        int own = (rank + shift) % RANKS, root = (RANKS - shift) % RANKS;
        if (own)
            CALL(4 << shift, Send, out, 1 << shift, MPI_INT, 0, 0, comm), SENT(root, 4 << shift);
        for (int i = 1; !own && i < RANKS; i++)
            CALL(4 << shift, Recv, in, 9, MPI_INT, i, 0, comm, MPI_STATUS_IGNORE);
        CALL(0, Comm_free, &comm);
    }
    CALL(0, Comm_split, MPI_COMM_WORLD, rank > 0, -rank, &comm);
    CALL(0, Intercomm_create, comm, 0, MPI_COMM_WORLD, rank ? 0 : 2, 4, &inter);
    if (rank == 0)
        CALL(28, Send, out, 7, MPI_INT, 0, 0, inter), SENT(2, 28);
    else if (rank == 2)
        CALL(28, Recv, in, 7, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE);
    intergroup_collectives(inter);
    CALL(0, Comm_free, &inter);
    CALL(0, Comm_free, &comm);
}

static void one_sided(void)
{
    MPI_Comm reversed;
    MPI_Win window;
    int *exposed, target = RANKS - 1 - next;
    CALL(0, Comm_split, MPI_COMM_WORLD, 0, -rank, &reversed);
    CALL(0, Win_allocate, 400, 4, MPI_INFO_NULL, reversed, &exposed, &window);
    CALL(0, Win_fence, 0, window);
    CALL(40, Put, out, 10, MPI_INT, target, 0, 10, MPI_INT, window), SENT(next, 40);
    CALL(0, Win_fence, 0, window);
    CALL(8, Accumulate, out, 2, MPI_INT, target, 0, 2, MPI_INT, MPI_SUM, window), SENT(next, 8);
    CALL(0, Win_fence, 0, window);
    CALL(12, Get, in, 3, MPI_INT, target, 0, 3, MPI_INT, window), FETCHED(next, 12);
    CALL(8, Fetch_and_op, out, in + 3, MPI_INT, target, 3, MPI_SUM, window), SENT(next, 4), FETCHED(next, 4);
    CALL(8, Get_accumulate, out, 5, MPI_INT, in + 4, 2, MPI_INT, target, 4, 2, MPI_INT, MPI_NO_OP, window),
        FETCHED(next, 8);
    CALL(0, Win_fence, 0, window);
    CHECK(in[1] == 2 * out[1] && in[2] == out[2] && in[3] == out[3] && in[5] == out[5]);
    CALL(0, Win_free, &window);
    CALL(0, Comm_free, &reversed);
}

static void files(void)
{
    MPI_File file;
    MPI_Request request;
    CALL(0, File_open, MPI_COMM_WORLD, "shared.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    CALL(400, File_write_at_all, file, 400 * rank, out, 100, MPI_INT, MPI_STATUS_IGNORE);
    CALL(0, File_sync, file);
    CALL(0, Barrier, MPI_COMM_WORLD);
    CALL(0, File_seek, file, 400 * RANKS - 40, MPI_SEEK_SET);
    CALL(40, File_read, file, in, 100, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(in[9] == 1000 * (RANKS - 1) + 99);
    CALL(20, File_iread_at, file, 0, in, 5, MPI_INT, &request);
    CALL(0, Wait, &request, MPI_STATUS_IGNORE);
    CALL(0, File_close, &file);
}

static void errors(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int class;
    MPI_Error_class(CALL(0, Send, out, 1, MPI_INT, RANKS, 0, MPI_COMM_WORLD), &class);
    CHECK(class == MPI_ERR_RANK);
    MPI_Error_class(CALL(0, Send, out, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD), &class);
    CHECK(class == MPI_ERR_TYPE);
}

static void newer_functions(void)
{
#if MPI_VERSION >= 4
    MPI_Request request;
    CALL(24, Sendrecv_c, out, 3, MPI_INT, next, 5, in, 9, MPI_INT, previous, 5, MPI_COMM_WORLD,
         MPI_STATUS_IGNORE),
        SENT(next, 12);
    CALL(0, Allreduce_init, out, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    CALL(8, Start, &request);
    CALL(0, Wait, &request, MPI_STATUS_IGNORE);
    CALL(0, Request_free, &request);
    CHECK(in[1] == 3003);
#endif
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char name[32];
    snprintf(name, sizeof name, "expected.%d", rank);
    CHECK(expected = fopen(name, "w"));
    fputs("call MPI_Init 0\ncall MPI_Finalize 0\n", expected);
    next = (rank + 1) % RANKS;
    previous = (rank + RANKS - 1) % RANKS;
    for (int i = 0; i < 1024; i++)
        out[i] = 1000 * rank + i;
    blocking();
    every_completion();
    many_requests();
    persistent();
    communicators();
    collectives();
    one_sided();
    files();
    newer_functions();
    errors();
    CHECK(fclose(expected) == 0);
    return MPI_Finalize();
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
