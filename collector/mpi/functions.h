/* The MPI functions that are measured. All their arguments are integers or pointers, so they are handled as
 * machine words and no mpi.h is needed. */
#pragma once

#include <stdint.h>

typedef uintptr_t uword;

#define ARGUMENTS_MAX 13

/* For the way of a call, which is compiled again for each of the frequent functions. */
#define INLINE __attribute__((always_inline)) static inline

/* How a function's first arguments are laid out, and so what it moves. */
enum shape : uint8_t {
    PLAIN, /* nothing */
    FREES_HANDLE,
    OPENS_SESSION,

    /* These make an operation. */
    UNSEEN_TRAFFIC,
    SEND,
    BUFFERED_SEND,
    PARTITIONED_SEND,
    PARTITIONED_RECEIVE,
    RECEIVE,
    MATCHED_RECEIVE,
    SENDRECV,
    SENDRECV_REPLACE,
    BLOCKING_PROBE,

    PUT,
    GET,
    ACCUMULATE,
    GET_ACCUMULATE,
    FETCH_AND_OP,
    COMPARE_AND_SWAP,

    FILE_READ,
    FILE_READ_AT,
    FILE_DATA, /* a write, or the beginning of a split read: no status tells its size */
    FILE_DATA_AT,

    BARRIER,
    BCAST,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    REDUCE_SCATTER_BLOCK,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    NEIGHBOR_ALLTOALL,
    NEIGHBOR_ALLGATHERV,
    NEIGHBOR_ALLTOALLV,
    NEIGHBOR_ALLTOALLW,

    /* These take requests. */
    START_ONE,
    START_ALL,
    FREES_REQUEST,
    FINISH_ONE,
    FINISH_ANY,
    FINISH_SOME,
    FINISH_ALL,
};

enum mode : uint8_t {
    BLOCKING,   /* its last argument is its status, if it has one */
    IMMEDIATE,  /* its last argument is a new request */
    PERSISTENT, /* the same, but nothing moves until that is started */
    POLLING,    /* it returns at once, whatever it finds */
};

/* X(name, arguments, shape, mode, large) is one function. LARGE adds MPI 4's twin with 64-bit counts. */
#define ONE(X, name, arity, shape, mode) X(name, arity, shape, mode, false)
#define LARGE(X, name, arity, shape, mode)                                                                   \
    X(name, arity, shape, mode, false) X(name##_c, arity, shape, mode, true)
#define TIMED(X, name, arity) ONE(X, name, arity, PLAIN, BLOCKING)
#define POLL(X, name, arity) ONE(X, name, arity, PLAIN, POLLING)

#define SENDS(X, name, immediate, shape)                                                                     \
    LARGE(X, name, 6, shape, BLOCKING)                                                                       \
    LARGE(X, immediate, 7, shape, IMMEDIATE)                                                                 \
    LARGE(X, name##_init, 7, shape, PERSISTENT)

#define COLLECTIVES(X, ROW, name, immediate, arity, shape)                                                   \
    ROW(X, name, arity, shape, BLOCKING)                                                                     \
    ROW(X, immediate, (arity) + 1, shape, IMMEDIATE)                                                         \
    ROW(X, name##_init, (arity) + 2, shape, PERSISTENT)

#define FILE_ACCESSES(X, suffix, arity, read_shape, write_shape)                                             \
    LARGE(X, File_read##suffix, arity, read_shape, BLOCKING)                                                 \
    LARGE(X, File_iread##suffix, arity, read_shape, IMMEDIATE)                                               \
    LARGE(X, File_write##suffix, arity, write_shape, BLOCKING)                                               \
    LARGE(X, File_iwrite##suffix, arity, write_shape, IMMEDIATE)

#define SPLIT_ACCESSES(X, suffix, arity, shape)                                                              \
    LARGE(X, File_read##suffix##_begin, arity, shape, BLOCKING)                                              \
    LARGE(X, File_write##suffix##_begin, arity, shape, BLOCKING)                                             \
    TIMED(X, File_read##suffix##_end, 3)                                                                     \
    TIMED(X, File_write##suffix##_end, 3)

/* Twins that take arrays of 64-bit counts are left out. A program that finds a twin may use it though its MPI
 * has none, and only single counts can then be passed to the older function. */
// clang-format off
#define MPI_FUNCTIONS(X)                                                                                     \
    TIMED(X, Init, 2) TIMED(X, Init_thread, 4) TIMED(X, Finalize, 0) TIMED(X, Abort, 2)                      \
    ONE(X, Session_init, 3, OPENS_SESSION, BLOCKING) TIMED(X, Session_finalize, 1)                           \
                                                                                                             \
    SENDS(X, Send, Isend, SEND)                                                                              \
    SENDS(X, Ssend, Issend, SEND)                                                                            \
    SENDS(X, Rsend, Irsend, SEND)                                                                            \
    SENDS(X, Bsend, Ibsend, BUFFERED_SEND)                                                                   \
    LARGE(X, Recv, 7, RECEIVE, BLOCKING)                                                                     \
    LARGE(X, Irecv, 7, RECEIVE, IMMEDIATE)                                                                   \
    LARGE(X, Recv_init, 7, RECEIVE, PERSISTENT)                                                              \
    LARGE(X, Mrecv, 5, MATCHED_RECEIVE, BLOCKING)                                                            \
    LARGE(X, Imrecv, 5, MATCHED_RECEIVE, IMMEDIATE)                                                          \
    LARGE(X, Sendrecv, 12, SENDRECV, BLOCKING)                                                               \
    LARGE(X, Isendrecv, 12, SENDRECV, IMMEDIATE)                                                             \
    LARGE(X, Sendrecv_replace, 9, SENDRECV_REPLACE, BLOCKING)                                                \
    LARGE(X, Isendrecv_replace, 9, SENDRECV_REPLACE, IMMEDIATE)                                              \
    ONE(X, Psend_init, 9, PARTITIONED_SEND, PERSISTENT)                                                      \
    ONE(X, Precv_init, 9, PARTITIONED_RECEIVE, PERSISTENT)                                                   \
    TIMED(X, Pready, 2) TIMED(X, Pready_range, 3) TIMED(X, Pready_list, 3) POLL(X, Parrived, 3)              \
    ONE(X, Probe, 4, BLOCKING_PROBE, BLOCKING) ONE(X, Mprobe, 5, BLOCKING_PROBE, BLOCKING)                   \
    POLL(X, Iprobe, 5) POLL(X, Improbe, 6) TIMED(X, Buffer_detach, 2)                                        \
                                                                                                             \
    ONE(X, Start, 1, START_ONE, BLOCKING) ONE(X, Startall, 2, START_ALL, BLOCKING)                           \
    ONE(X, Wait, 2, FINISH_ONE, BLOCKING) ONE(X, Test, 3, FINISH_ONE, POLLING)                               \
    ONE(X, Waitany, 4, FINISH_ANY, BLOCKING) ONE(X, Testany, 5, FINISH_ANY, POLLING)                         \
    ONE(X, Waitsome, 5, FINISH_SOME, BLOCKING) ONE(X, Testsome, 5, FINISH_SOME, POLLING)                     \
    ONE(X, Waitall, 3, FINISH_ALL, BLOCKING) ONE(X, Testall, 4, FINISH_ALL, POLLING)                         \
    ONE(X, Request_free, 1, FREES_REQUEST, BLOCKING) POLL(X, Request_get_status, 3) TIMED(X, Cancel, 1)      \
                                                                                                             \
    COLLECTIVES(X, ONE, Barrier, Ibarrier, 1, BARRIER)                                                       \
    COLLECTIVES(X, LARGE, Bcast, Ibcast, 5, BCAST)                                                           \
    COLLECTIVES(X, LARGE, Reduce, Ireduce, 7, REDUCE)                                                        \
    COLLECTIVES(X, LARGE, Allreduce, Iallreduce, 6, ALLREDUCE)                                               \
    COLLECTIVES(X, LARGE, Scan, Iscan, 6, ALLREDUCE)                                                         \
    COLLECTIVES(X, LARGE, Exscan, Iexscan, 6, ALLREDUCE)                                                     \
    COLLECTIVES(X, ONE, Reduce_scatter, Ireduce_scatter, 6, REDUCE_SCATTER)                                  \
    COLLECTIVES(X, LARGE, Reduce_scatter_block, Ireduce_scatter_block, 6, REDUCE_SCATTER_BLOCK)              \
    COLLECTIVES(X, LARGE, Gather, Igather, 8, GATHER)                                                        \
    COLLECTIVES(X, ONE, Gatherv, Igatherv, 9, GATHERV)                                                       \
    COLLECTIVES(X, LARGE, Scatter, Iscatter, 8, SCATTER)                                                     \
    COLLECTIVES(X, ONE, Scatterv, Iscatterv, 9, SCATTERV)                                                    \
    COLLECTIVES(X, LARGE, Allgather, Iallgather, 7, ALLGATHER)                                               \
    COLLECTIVES(X, ONE, Allgatherv, Iallgatherv, 8, ALLGATHERV)                                              \
    COLLECTIVES(X, LARGE, Alltoall, Ialltoall, 7, ALLTOALL)                                                  \
    COLLECTIVES(X, ONE, Alltoallv, Ialltoallv, 9, ALLTOALLV)                                                 \
    COLLECTIVES(X, ONE, Alltoallw, Ialltoallw, 9, ALLTOALLW)                                                 \
    COLLECTIVES(X, LARGE, Neighbor_allgather, Ineighbor_allgather, 7, NEIGHBOR_ALLTOALL)                     \
    COLLECTIVES(X, ONE, Neighbor_allgatherv, Ineighbor_allgatherv, 8, NEIGHBOR_ALLGATHERV)                   \
    COLLECTIVES(X, LARGE, Neighbor_alltoall, Ineighbor_alltoall, 7, NEIGHBOR_ALLTOALL)                       \
    COLLECTIVES(X, ONE, Neighbor_alltoallv, Ineighbor_alltoallv, 9, NEIGHBOR_ALLTOALLV)                      \
    COLLECTIVES(X, ONE, Neighbor_alltoallw, Ineighbor_alltoallw, 9, NEIGHBOR_ALLTOALLW)                      \
                                                                                                             \
    LARGE(X, Put, 8, PUT, BLOCKING) LARGE(X, Rput, 9, PUT, IMMEDIATE)                                        \
    LARGE(X, Get, 8, GET, BLOCKING) LARGE(X, Rget, 9, GET, IMMEDIATE)                                        \
    LARGE(X, Accumulate, 9, ACCUMULATE, BLOCKING) LARGE(X, Raccumulate, 10, ACCUMULATE, IMMEDIATE)           \
    LARGE(X, Get_accumulate, 12, GET_ACCUMULATE, BLOCKING)                                                   \
    LARGE(X, Rget_accumulate, 13, GET_ACCUMULATE, IMMEDIATE)                                                 \
    ONE(X, Fetch_and_op, 7, FETCH_AND_OP, BLOCKING) ONE(X, Compare_and_swap, 7, COMPARE_AND_SWAP, BLOCKING)  \
    LARGE(X, Win_create, 6, PLAIN, BLOCKING) LARGE(X, Win_allocate, 6, PLAIN, BLOCKING)                      \
    LARGE(X, Win_allocate_shared, 6, PLAIN, BLOCKING) TIMED(X, Win_create_dynamic, 3)                        \
    TIMED(X, Win_attach, 3) TIMED(X, Win_detach, 2) ONE(X, Win_free, 1, FREES_HANDLE, BLOCKING)              \
    TIMED(X, Win_fence, 2) TIMED(X, Win_post, 3) TIMED(X, Win_start, 3) TIMED(X, Win_complete, 1)            \
    TIMED(X, Win_wait, 1) POLL(X, Win_test, 2) TIMED(X, Win_sync, 1)                                         \
    TIMED(X, Win_lock, 4) TIMED(X, Win_unlock, 2) TIMED(X, Win_lock_all, 2) TIMED(X, Win_unlock_all, 1)      \
    TIMED(X, Win_flush, 2) TIMED(X, Win_flush_all, 1)                                                        \
    TIMED(X, Win_flush_local, 2) TIMED(X, Win_flush_local_all, 1)                                            \
                                                                                                             \
    FILE_ACCESSES(X, , 5, FILE_READ, FILE_DATA)                                                              \
    FILE_ACCESSES(X, _all, 5, FILE_READ, FILE_DATA)                                                          \
    FILE_ACCESSES(X, _shared, 5, FILE_READ, FILE_DATA)                                                       \
    FILE_ACCESSES(X, _at, 6, FILE_READ_AT, FILE_DATA_AT)                                                     \
    FILE_ACCESSES(X, _at_all, 6, FILE_READ_AT, FILE_DATA_AT)                                                 \
    LARGE(X, File_read_ordered, 5, FILE_READ, BLOCKING) LARGE(X, File_write_ordered, 5, FILE_DATA, BLOCKING) \
    SPLIT_ACCESSES(X, _all, 4, FILE_DATA)                                                                    \
    SPLIT_ACCESSES(X, _ordered, 4, FILE_DATA)                                                                \
    SPLIT_ACCESSES(X, _at_all, 5, FILE_DATA_AT)                                                              \
    TIMED(X, File_open, 5) TIMED(X, File_close, 1) TIMED(X, File_delete, 2) TIMED(X, File_sync, 1)           \
    TIMED(X, File_set_view, 6) TIMED(X, File_set_info, 2) TIMED(X, File_set_atomicity, 2)                    \
    TIMED(X, File_set_size, 2) TIMED(X, File_get_size, 2) TIMED(X, File_preallocate, 2)                      \
    TIMED(X, File_seek, 3) TIMED(X, File_seek_shared, 3) TIMED(X, File_get_position_shared, 2)               \
                                                                                                             \
    TIMED(X, Comm_dup, 2) TIMED(X, Comm_dup_with_info, 3)                                                    \
    ONE(X, Comm_idup, 3, UNSEEN_TRAFFIC, IMMEDIATE)                                                          \
    ONE(X, Comm_idup_with_info, 4, UNSEEN_TRAFFIC, IMMEDIATE)                                                \
    TIMED(X, Comm_create, 3) TIMED(X, Comm_create_group, 4) TIMED(X, Comm_create_from_group, 5)              \
    TIMED(X, Comm_split, 4) TIMED(X, Comm_split_type, 5)                                                     \
    TIMED(X, Intercomm_create, 6) TIMED(X, Intercomm_create_from_groups, 8) TIMED(X, Intercomm_merge, 3)     \
    TIMED(X, Cart_create, 6) TIMED(X, Cart_sub, 3) TIMED(X, Graph_create, 6)                                 \
    TIMED(X, Dist_graph_create, 9) TIMED(X, Dist_graph_create_adjacent, 10)                                  \
    TIMED(X, Comm_spawn, 8) TIMED(X, Comm_spawn_multiple, 9)                                                 \
    TIMED(X, Comm_accept, 5) TIMED(X, Comm_connect, 5) TIMED(X, Comm_join, 2)                                \
    ONE(X, Comm_free, 1, FREES_HANDLE, BLOCKING) ONE(X, Comm_disconnect, 1, FREES_HANDLE, BLOCKING)

#define FREQUENT_FUNCTIONS(X)                                                                                \
    X(Send) X(Recv) X(Isend) X(Irecv) X(Wait) X(Waitall) X(Test) X(Testany) X(Testall) X(Iprobe) X(Allreduce)

#define REPEATED_POLLS(X) X(Test) X(Testany) X(Testall) X(Iprobe)

/* Every Fortran binding calls MPI_NAME or PMPI_NAME with C's arguments, and is measured there. But Open MPI's
 * return early from these when they are given no requests. */
#define FORTRAN_SHORT_CUTS(X)                                                                                \
    X(Waitany, waitany) X(Waitsome, waitsome) X(Waitall, waitall)                                            \
    X(Testany, testany) X(Testsome, testsome) X(Testall, testall)
// clang-format on

#define FUNCTION_NUMBER(name, ...) FUNCTION_##name,
enum { MPI_FUNCTIONS(FUNCTION_NUMBER) FUNCTION_COUNT };

#define REPEATED_NUMBER(name) REPEATED_##name,
enum { REPEATED_POLLS(REPEATED_NUMBER) REPEATED_COUNT };

/* REPEATED_COUNT for any other function. */
INLINE unsigned repeated_place(unsigned function)
{
#define IF_REPEATED(name) function == FUNCTION_##name ? REPEATED_##name:
    return REPEATED_POLLS(IF_REPEATED) REPEATED_COUNT;
}

/* It holds no pointers, which every process of the job would have to relocate. */
struct function {
    char name[36]; /* PMPI_NAME */
    uint8_t arity;
    enum shape shape;
    enum mode mode;
    bool is_large; /* then the older function is the one before it */
};

extern const struct function functions[FUNCTION_COUNT] __attribute__((visibility("hidden")));

/* As programs spell it. */
static inline const char *function_name(unsigned function)
{
    return functions[function].name + 1;
}
