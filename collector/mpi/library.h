/* The process's MPI library: what its ABI says, and the local queries that are made of it. A query is only
 * ever about a handle that the program has just used with success, so it cannot raise an error. */
#pragma once

#include "collector/mpi/functions.h"
#include "collector/mpi/symbols.h"

#define MPI_QUERIES(X)                                                                                       \
    X(Initialized, (int *))                                                                                  \
    X(Finalized, (int *))                                                                                    \
    X(Query_thread, (int *))                                                                                 \
    X(Type_size_x, (uword, int64_t *))                                                                       \
    X(Comm_size, (uword, int *))                                                                             \
    X(Comm_rank, (uword, int *))                                                                             \
    X(Comm_test_inter, (uword, int *))                                                                       \
    X(Comm_remote_size, (uword, int *))                                                                      \
    X(Comm_group, (uword, uword *))                                                                          \
    X(Comm_remote_group, (uword, uword *))                                                                   \
    X(Win_get_group, (uword, uword *))                                                                       \
    X(Group_translate_ranks, (uword, int, const int *, uword, int *))                                        \
    X(Group_free, (uword *))                                                                                 \
    X(Topo_test, (uword, int *))                                                                             \
    X(Cartdim_get, (uword, int *))                                                                           \
    X(Graph_neighbors_count, (uword, int, int *))                                                            \
    X(Dist_graph_neighbors_count, (uword, int *, int *, int *))

/* Fortran's are passed as they are, and are aligned only as ints. */
struct __attribute__((packed, aligned(4))) open_mpi_status {
    int source, tag, error, cancelled;
    size_t bytes;
};

struct mpich_status {
    unsigned low_bytes, high_bytes_and_cancelled;
    int source, tag, error;
};

union status {
    alignas(size_t) struct open_mpi_status open_mpi;
    struct mpich_status mpich;
};

struct abi {
    bool is_open_mpi; /* whose handles are pointers, where MPICH's are ints */
    uword handle_mask;
    size_t status_size;
    uword world, no_type, no_op, in_place, no_status;
    int no_rank, root, cartesian, graph;
};

extern struct library {
    struct abi abi;
    uintptr_t start;
    bool holds_fortran; /* its own file has the Fortran bindings too */
    bool is_running;
    bool is_threaded; /* several threads may be in it at once */
// NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator
#define MEMBER(name, parameters) int(*name) parameters;
    MPI_QUERIES(MEMBER)
#undef MEMBER
} mpi __attribute__((visibility("hidden")));

/* Whether this definition of a function leads to the MPI in `mpi`, which is the first that is recognised. */
bool library_recognise(const char *name, const void *definition);

/* Whether MPI_COMM_WORLD can be used. */
bool library_has_world(void);

/* Whether queries may be made. */
bool library_starts(void);
static inline bool library_runs(void)
{
    return LOAD(&mpi.is_running) || library_starts();
}

void library_opened_session(void);

static inline uword handle_of(uword argument)
{
    return argument & mpi.abi.handle_mask;
}

static inline uword handle_at(uword array, size_t i)
{
    return mpi.abi.is_open_mpi ? ((const uword *)array)[i] : ((const uint32_t *)array)[i];
}

static inline uint64_t library_bytes(int64_t count, uword type)
{
    int64_t size = 0;
    if (count > 0 && handle_of(type) != mpi.abi.no_type)
        mpi.Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

struct arrival {
    uint64_t bytes;
    int source; /* negative if the receive was cancelled, or had no sender */
};

static inline struct arrival status_read(uword status)
{
    if (mpi.abi.is_open_mpi) {
        const struct open_mpi_status *own = (const void *)status;
        return (struct arrival){own->bytes, own->cancelled ? -1 : own->source};
    }
    const struct mpich_status *own = (const void *)status;
    return (struct arrival){own->low_bytes | (uint64_t)(own->high_bytes_and_cancelled >> 1) << 32,
                            own->high_bytes_and_cancelled & 1 ? -1 : own->source};
}
