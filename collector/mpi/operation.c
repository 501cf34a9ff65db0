#include "collector/mpi/operation.h"

#define AT(i) (1U << (i))

/* Which arguments are 64 bits wide in a large twin only. */
static const uint16_t counts_of[] = {
    [PLAIN] = 0,
    [SEND] = AT(1),
    [BUFFERED_SEND] = AT(1),
    [RECEIVE] = AT(1),
    [MATCHED_RECEIVE] = AT(1),
    [SENDRECV] = AT(1) | AT(6),
    [SENDRECV_REPLACE] = AT(1),
    [PUT] = AT(1) | AT(5),
    [GET] = AT(1) | AT(5),
    [ACCUMULATE] = AT(1) | AT(5),
    [GET_ACCUMULATE] = AT(1) | AT(4) | AT(8),
    [FILE_READ] = AT(2),
    [FILE_READ_AT] = AT(3),
    [FILE_DATA] = AT(2),
    [FILE_DATA_AT] = AT(3),
    [BCAST] = AT(1),
    [REDUCE] = AT(2),
    [ALLREDUCE] = AT(2),
    [REDUCE_SCATTER_BLOCK] = AT(2),
    [GATHER] = AT(1) | AT(4),
    [SCATTER] = AT(1) | AT(4),
    [ALLGATHER] = AT(1) | AT(4),
    [ALLTOALL] = AT(1) | AT(4),
    [NEIGHBOR_ALLTOALL] = AT(1) | AT(4),
};

bool operation_fits_ints(const struct function *function, const uword *arguments)
{
    for (size_t i = 0; i < function->arity; i++)
        if (counts_of[function->shape] & AT(i) && (int64_t)arguments[i] != (int)arguments[i])
            return false;
    return true;
}

static void read_exchange(struct operation *operation, const struct function *function, const uword *a)
{
    bool in_place = function->shape == SENDRECV_REPLACE;
    uword source = a[in_place ? 5 : 8];
    address_set(&operation->to, a[in_place ? 7 : 10], a[3], false);
    operation->from = (int)source;
    operation->cause = is_rank(source) ? LATE_SENDER : is_rank(a[3]) ? LATE_RECEIVER : NEVER_WAITS;
    if (is_rank(a[3]))
        sends(operation, bytes_at(function, a, 1));
    /* MPICH leaves the status of MPI_Isendrecv unfilled. */
    if (is_rank(source))
        receives(operation, bytes_at(function, a, in_place ? 1 : 6),
                 function->mode == BLOCKING ? RECEIVES | UNLESS_FEWER : RECEIVES);
}

static void read_one_sided(struct operation *operation, const struct function *function, const uword *a)
{
    enum shape shape = function->shape;
    uword target = a[shape == GET_ACCUMULATE ? 6 : shape == COMPARE_AND_SWAP ? 4 : 3];
    size_t window = function->arity - 1 - (function->mode == IMMEDIATE);
    operation->cause = NOT_JUDGED;
    if (!is_rank(target))
        return;
    address_set(&operation->to, a[window], target, true);
    bool is_single = shape == FETCH_AND_OP || shape == COMPARE_AND_SWAP;
    uint64_t single = is_single ? library_bytes(1, a[shape == FETCH_AND_OP ? 2 : 3]) : 0;
    bool only_reads = shape == GET || ((shape == GET_ACCUMULATE || shape == FETCH_AND_OP) &&
                                       handle_of(a[window - 1]) == mpi.abi.no_op);
    if (!only_reads)
        sends(operation, is_single ? single : bytes_at(function, a, 1));
    if (shape != PUT && shape != ACCUMULATE)
        receives(operation, is_single ? single : bytes_at(function, a, shape == GET ? 1 : 4), FETCHES);
}

void operation_read_other(struct operation *operation, const struct function *function, const uword *a)
{
    switch (function->shape) {
    case SENDRECV:
    case SENDRECV_REPLACE:
        read_exchange(operation, function, a);
        break;
    case MATCHED_RECEIVE:
        receives(operation, bytes_at(function, a, 1), RECEIVES | UNLESS_FEWER);
        break;
    case BLOCKING_PROBE:
        address_set(&operation->to, a[2], a[0], false);
        operation->parts = UNLESS_FEWER; /* for its source */
        operation->cause = is_rank(a[0]) ? LATE_SENDER : NEVER_WAITS;
        break;
    case PUT ... COMPARE_AND_SWAP:
        read_one_sided(operation, function, a);
        break;
    case FILE_READ:
    case FILE_READ_AT:
        receives(operation, bytes_at(function, a, function->shape == FILE_READ ? 2 : 3),
                 READS_FILE | UNLESS_FEWER);
        operation->cause = NOT_JUDGED;
        break;
    case FILE_DATA:
    case FILE_DATA_AT:
        operation->outgoing = bytes_at(function, a, function->shape == FILE_DATA ? 2 : 3);
        operation->parts = HANDLES_DATA;
        operation->cause = NOT_JUDGED;
        break;
    default:
        operation->cause = NOT_JUDGED;
    }
}
