/* See traffic.h. Arguments that a rank does not use are left invalid, as programs leave them. */
#include "traffic.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows few of the calls that make and end requests

#define WORLD MPI_COMM_WORLD
#define NO_TYPE MPI_DATATYPE_NULL

static const int counts[RANKS] = {1, 2, 3}, offsets[RANKS] = {0, 1, 3};
static int out[64], in[64];

static void reductions(void)
{
    int sum[2] = {rank, 1};
    MPI_Request request;
    CALL(8, Allreduce, MPI_IN_PLACE, sum, 2, MPI_INT, MPI_SUM, WORLD);
    CHECK(sum[0] == 3 && sum[1] == 3);
    CALL(8, Reduce, rank ? sum : MPI_IN_PLACE, rank ? NULL : sum, 2, MPI_INT, MPI_SUM, 0, WORLD);
    CALL(8, Bcast, sum, 2, MPI_INT, 0, WORLD);
    CHECK(sum[0] == 9);
    CALL(12, Scan, out, in, 3, MPI_INT, MPI_SUM, WORLD);
    CALL(16, Exscan, out, in, 4, MPI_INT, MPI_SUM, WORLD);
    CALL(24, Reduce_scatter, out, in, counts, MPI_INT, MPI_SUM, WORLD);
    CALL(8, Reduce_scatter_block, out, in, 2, MPI_INT, MPI_SUM, WORLD);
    CALL(20, Iallreduce, out, in, 5, MPI_INT, MPI_SUM, WORLD, &request);
    CALL(0, Wait, &request, MPI_STATUS_IGNORE);
    CHECK(in[4] == 3);
    CALL(0, Ibarrier, WORLD, &request);
    CALL(0, Wait, &request, MPI_STATUS_IGNORE);
}

static void rooted(void)
{
    if (rank == 1) {
        CALL(8, Gather, MPI_IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, 1, WORLD);
        CALL(8, Gatherv, MPI_IN_PLACE, 99, NO_TYPE, in, counts, offsets, MPI_INT, 1, WORLD);
        CHECK(in[0] == 0 && in[5] == 2);
        CALL(12, Scatter, out, 3, MPI_INT, MPI_IN_PLACE, 99, NO_TYPE, 1, WORLD);
        CALL(8, Scatterv, out, counts, offsets, MPI_INT, MPI_IN_PLACE, 99, NO_TYPE, 1, WORLD);
    } else {
        CALL(8, Gather, out, 2, MPI_INT, NULL, 99, NO_TYPE, 1, WORLD);
        CALL(4 * counts[rank], Gatherv, out, counts[rank], MPI_INT, NULL, NULL, NULL, NO_TYPE, 1, WORLD);
        CALL(12, Scatter, NULL, 99, NO_TYPE, in, 3, MPI_INT, 1, WORLD);
        CALL(4 * counts[rank], Scatterv, NULL, NULL, NULL, NO_TYPE, in, counts[rank], MPI_INT, 1, WORLD);
        CHECK(in[0] == 1);
    }
}

static void all_to_all(void)
{
    const int own[RANKS] = {counts[rank], counts[rank], counts[rank]}, apart[RANKS] = {0, 16, 32},
              ones[RANKS] = {1, 1, 1};
    const MPI_Datatype types[RANKS] = {MPI_CHAR, MPI_INT, MPI_DOUBLE},
                       own_types[RANKS] = {types[rank], types[rank], types[rank]};
    MPI_Request request;
    in[rank] = rank;
    CALL(4, Allgather, MPI_IN_PLACE, 99, NO_TYPE, in, 1, MPI_INT, WORLD);
    CHECK(in[0] == 0 && in[1] == 1 && in[2] == 2);
    CALL(4 * counts[rank], Allgatherv, MPI_IN_PLACE, 99, NO_TYPE, in, counts, offsets, MPI_INT, WORLD);
    CALL(8, Alltoall, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    CALL(24, Alltoallv, out, counts, offsets, MPI_INT, in, own, apart, MPI_INT, WORLD);
    CALL(12, Alltoallv, MPI_IN_PLACE, NULL, NULL, NO_TYPE, in, ones, apart, MPI_INT, WORLD);
    CALL(13, Alltoallw, out, ones, apart, types, in, ones, apart, own_types, WORLD);
    CALL(24, Ialltoallv, out, counts, offsets, MPI_INT, in, own, apart, MPI_INT, WORLD, &request);
    CALL(0, Wait, &request, MPI_STATUS_IGNORE);
}

static void neighbors(void)
{
    MPI_Comm ring, star;
    const int apart[] = {0, 8}, pair[] = {2, 3}, swapped[] = {3, 2}, others[] = {1, 2}, hub[] = {0},
              weights[] = {1, 1};
    CALL(0, Cart_create, WORLD, 1, (int[]){RANKS}, (int[]){1}, 0, &ring);
    CALL(8, Neighbor_allgather, out, 2, MPI_INT, in, 2, MPI_INT, ring);
    CALL(12, Neighbor_alltoall, out, 3, MPI_INT, in, 3, MPI_INT, ring);
    CALL(20, Neighbor_alltoallv, out, pair, apart, MPI_INT, in, swapped, apart, MPI_INT, ring);
    CHECK(in[8] == (rank + 1) % RANKS);
    CALL(0, Dist_graph_create_adjacent, WORLD, rank ? 1 : 0, hub, weights, rank ? 0 : 2, others, weights,
         MPI_INFO_NULL, 0, &star);
    CALL(rank ? 0 : 20, Neighbor_alltoallv, out, pair, apart, MPI_INT, in, &pair[rank == 2], apart, MPI_INT,
         star);
    CALL(0, Comm_free, &ring);
    CALL(0, Comm_free, &star);
}

void collectives(void)
{
    for (int i = 0; i < 64; i++)
        out[i] = rank;
    reductions();
    rooted();
    all_to_all();
    neighbors();
}

/* Rank 0 faces ranks 2 and 1. */
void intergroup_collectives(MPI_Comm inter)
{
    CALL(rank == 1 ? 0 : 16, Bcast, in, 4, MPI_INT,
         rank == 0   ? 0
         : rank == 2 ? MPI_ROOT
                     : MPI_PROC_NULL,
         inter);
    if (rank == 0)
        CALL(12, Gatherv, NULL, 99, NO_TYPE, in, counts, offsets, MPI_INT, MPI_ROOT, inter);
    else
        CALL(4 * (3 - rank), Gatherv, out, 3 - rank, MPI_INT, NULL, NULL, NULL, NO_TYPE, 0, inter);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
