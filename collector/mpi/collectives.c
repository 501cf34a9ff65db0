/* A collective's bytes are one rank's count times its type's size, or the sum where it has a count for each
 * rank. Its work is what it must at least be allowed for all that passes through this rank. Only the
 * arguments that are significant on this rank are read. */
#include "collector/mpi/operation.h"

struct collective {
    const struct function *function;
    const uword *a;
    uword comm;
    int size, rank; /* in the local group */
    int sources, targets;
    bool is_inter;
};

struct amount {
    uint64_t bytes, volume;
};

static void count_neighbors(struct collective *call)
{
    int topology = 0, weighted;
    mpi.Topo_test(call->comm, &topology);
    if (topology == mpi.abi.cartesian) {
        mpi.Cartdim_get(call->comm, &call->sources);
        call->targets = call->sources *= 2;
    } else if (topology == mpi.abi.graph) {
        mpi.Graph_neighbors_count(call->comm, call->rank, &call->sources);
        call->targets = call->sources;
    } else {
        mpi.Dist_graph_neighbors_count(call->comm, &call->sources, &call->targets, &weighted);
    }
}

/* Each query costs a few nanoseconds, which the commonest collectives are spared. */
static void find_members(struct collective *call)
{
    mpi.Comm_size(call->comm, &call->size);
    call->targets = call->sources = call->size;
    if (call->function->shape <= ALLREDUCE)
        return;
    int is_inter = 0;
    mpi.Comm_rank(call->comm, &call->rank);
    mpi.Comm_test_inter(call->comm, &is_inter);
    if ((call->is_inter = is_inter)) {
        mpi.Comm_remote_size(call->comm, &call->sources);
        call->targets = call->sources;
    } else if (call->function->shape >= NEIGHBOR_ALLTOALL) {
        count_neighbors(call);
    }
}

static uint64_t block(const struct collective *call, size_t count)
{
    return bytes_at(call->function, call->a, count);
}

/* Of an array of counts, which is followed by displacements and then a type or an array of types. */
static uint64_t all_blocks(const struct collective *call, size_t counts, int length)
{
    enum shape shape = call->function->shape;
    uword type = call->a[counts + (shape == REDUCE_SCATTER ? 1 : 2)];
    bool has_types = shape == ALLTOALLW || shape == NEIGHBOR_ALLTOALLW;
    uint64_t sum = 0;
    for (int i = 0; i < length; i++) {
        int count = ((const int *)call->a[counts])[i];
        if (count > 0)
            sum += has_types ? library_bytes(count, handle_at(type, i)) : (uint64_t)count;
    }
    return has_types ? sum : library_bytes((int64_t)sum, type);
}

static uint64_t own_block(const struct collective *call, size_t counts)
{
    return library_bytes(((const int *)call->a[counts])[call->rank], call->a[counts + 2]);
}

static bool is_in_place(const struct collective *call, size_t buffer)
{
    return call->a[buffer] == mpi.abi.in_place;
}

/* A gather or a scatter. `own` and `all` are the places of the two buffers, each followed by its counts. */
static struct amount rooted(const struct collective *call, int root, size_t own, size_t all, bool varies)
{
    bool only_root = call->is_inter && root == mpi.abi.root;
    if (!varies) {
        uint64_t bytes = block(call, (only_root || is_in_place(call, own) ? all : own) + 1);
        return (struct amount){bytes, bytes * MAX(call->size, call->sources)};
    }
    uint64_t whole =
        only_root || (!call->is_inter && root == call->rank) ? all_blocks(call, all + 1, call->sources) : 0;
    uint64_t bytes = only_root                ? whole
                     : is_in_place(call, own) ? own_block(call, all + 1)
                                              : block(call, own + 1);
    return (struct amount){bytes, whole ?: bytes * call->size};
}

static struct amount amount_of(const struct collective *call, int root, unsigned steps)
{
    uint64_t bytes, incoming;
    switch (call->function->shape) {
    case BCAST:
        bytes = block(call, 1);
        return (struct amount){bytes, bytes * steps};
    case REDUCE:
    case ALLREDUCE:
        bytes = block(call, 2);
        return (struct amount){bytes, 2 * bytes * steps};
    case REDUCE_SCATTER:
        bytes = all_blocks(call, 2, call->size);
        return (struct amount){bytes, 2 * bytes};
    case REDUCE_SCATTER_BLOCK:
        bytes = block(call, 2);
        return (struct amount){bytes, 2 * bytes * call->size};
    case GATHER:
    case GATHERV:
        return rooted(call, root, 0, 3, call->function->shape == GATHERV);
    case SCATTER:
        return rooted(call, root, 3, 0, false);
    case SCATTERV:
        return rooted(call, root, 4, 0, true);
    case ALLGATHER:
    case ALLTOALL:
    case NEIGHBOR_ALLTOALL:
        incoming = call->sources ? block(call, 4) : 0;
        bytes = is_in_place(call, 0) ? incoming : call->targets ? block(call, 1) : 0;
        return (struct amount){bytes, bytes * call->targets + incoming * call->sources};
    case ALLGATHERV:
    case NEIGHBOR_ALLGATHERV:
        bytes = is_in_place(call, 0) ? own_block(call, 4) : call->targets ? block(call, 1) : 0;
        return (struct amount){bytes, bytes * call->targets + all_blocks(call, 4, call->sources)};
    case BARRIER:
        return (struct amount){};
    default:
        incoming = all_blocks(call, 5, call->sources);
        bytes = is_in_place(call, 0) ? incoming : all_blocks(call, 1, call->targets);
        return (struct amount){bytes, bytes + incoming};
    }
}

void operation_read_collective(struct operation *operation, const struct function *function,
                               const uword *arguments)
{
    enum shape shape = function->shape;
    /* The communicator is the blocking form's last argument, and the root comes before it. */
    size_t comm = function->arity - 1 - (function->mode == IMMEDIATE) - 2 * (function->mode == PERSISTENT);
    bool has_root = shape == BCAST || shape == REDUCE || (shape >= GATHER && shape <= SCATTERV);
    int root = has_root ? (int)arguments[comm - 1] : 0;
    if (root == mpi.abi.no_rank)
        return;
    struct collective call = {.function = function, .a = arguments, .comm = arguments[comm]};
    find_members(&call);
    unsigned steps = 32 - __builtin_clz((call.size - 1) | 1);
    struct amount amount = amount_of(&call, root, steps);
    operation->parts = shape == BARRIER ? 0 : HANDLES_DATA;
    operation->outgoing = amount.bytes;
    operation->cause = COLLECTIVE_WAIT;
    operation->work = amount.volume + (uint64_t)(steps - 1) * LATENCY_AS_BYTES +
                      (uint64_t)(shape > ALLREDUCE ? call.sources : 1) * OVERHEAD_AS_BYTES;
}
