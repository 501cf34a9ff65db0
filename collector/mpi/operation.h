/* What a call moves, read from its arguments once MPI has accepted them. */
#pragma once

#include "collector/mpi/books.h"

enum part {
    SENDS_MESSAGE = 1,
    FETCHES = 2,
    RECEIVES = 4,      /* `incoming` bytes */
    UNLESS_FEWER = 8,  /* as its status tells */
    HANDLES_DATA = 16, /* of a collective or a file: `outgoing` bytes with no one peer */
    READS_FILE = 32,
};

/* Causes of waiting, besides the columns in books.h. */
enum { NEVER_WAITS = 0, NOT_JUDGED = 1 };

struct operation {
    uint64_t outgoing, incoming;
    uint64_t work; /* as in waiting.h, with all of `incoming` */
    struct address to;
    int from; /* in the group of `to`; negative for any or none */
    unsigned parts, cause;
};

/* Parts of operation_read. */
void operation_read_other(struct operation *operation, const struct function *function,
                          const uword *arguments);
void operation_read_collective(struct operation *operation, const struct function *function,
                               const uword *arguments);

/* Whether a large twin's counts would fit the older function. */
bool operation_fits_ints(const struct function *function, const uword *arguments);

/* Counts what is known when it starts. Returns the amounts of the peer that it is sent to, or nullptr. */
INLINE uint64_t *operation_begin(const struct operation *operation, struct books *books)
{
    if (!books->account.path)
        return nullptr;
    if (operation->parts & (SENDS_MESSAGE | HANDLES_DATA))
        books_add_data(books, &books->account, operation->outgoing, operation->parts & SENDS_MESSAGE);
    if (!(operation->parts & (SENDS_MESSAGE | FETCHES)))
        return nullptr;
    uint64_t *peer = peers_find(&books->peers, &operation->to, operation->to.rank);
    if (operation->parts & SENDS_MESSAGE) {
        peer[PEER_MESSAGES]++;
        peer[PEER_BYTES] += operation->outgoing;
    }
    if (operation->parts & FETCHES) {
        books_add_data(books, &books->account, operation->incoming, true);
        peer[PEER_FETCHES]++;
        peer[PEER_FETCHED_BYTES] += operation->incoming;
    }
    return peer;
}

/* Counts what has arrived, for the call that started it; if `status` is 0, all that it asked for. Returns the
 * work that was done, and sets *source to the rank that it came from or to a negative number. */
INLINE uint64_t operation_end(const struct operation *operation, struct books *books,
                              const struct account *account, uword status, int *source)
{
    struct arrival arrival = {operation->incoming, operation->from};
    bool has_come = operation->parts & RECEIVES;
    if (status && operation->parts & UNLESS_FEWER) {
        arrival = status_read(status);
        arrival.bytes = MIN(arrival.bytes, operation->incoming);
        has_come &= arrival.source >= 0;
    }
    *source = arrival.source;
    if (has_come || operation->parts & READS_FILE)
        books_add_data(books, account, arrival.bytes, has_come);
    return operation->work - (operation->incoming - arrival.bytes);
}

static inline int64_t count_at(const struct function *function, const uword *arguments, size_t i)
{
    return function->is_large ? (int64_t)arguments[i] : (int)arguments[i];
}

/* Of a count and the type that follows it. */
static inline uint64_t bytes_at(const struct function *function, const uword *arguments, size_t i)
{
    return library_bytes(count_at(function, arguments, i), arguments[i + 1]);
}

INLINE bool is_rank(uword rank)
{
    return (int)rank != mpi.abi.no_rank;
}

INLINE void sends(struct operation *operation, uint64_t bytes)
{
    operation->parts |= SENDS_MESSAGE;
    operation->outgoing = bytes;
}

INLINE void receives(struct operation *operation, uint64_t bytes, enum part parts)
{
    operation->parts |= parts;
    operation->incoming = bytes;
}

INLINE void read_message(struct operation *operation, const struct function *function, const uword *a)
{
    enum shape shape = function->shape;
    bool in_parts = shape == PARTITIONED_SEND || shape == PARTITIONED_RECEIVE;
    uword rank = a[3 + in_parts];
    if (!is_rank(rank))
        return;
    address_set(&operation->to, a[5 + in_parts], rank, false);
    uint64_t bytes = in_parts ? library_bytes((int)a[1] * (int64_t)a[2], a[3]) : bytes_at(function, a, 1);
    if (shape == RECEIVE || shape == PARTITIONED_RECEIVE) {
        receives(operation, bytes, in_parts ? RECEIVES : RECEIVES | UNLESS_FEWER);
        operation->from = (int)rank;
        operation->cause = LATE_SENDER;
    } else {
        sends(operation, bytes);
        operation->cause = shape == BUFFERED_SEND ? NEVER_WAITS : LATE_RECEIVER;
    }
}

INLINE void operation_read(struct operation *operation, const struct function *function,
                           const uword *arguments)
{
    *operation = (struct operation){.from = -1};
    if (function->shape >= BARRIER) {
        operation_read_collective(operation, function, arguments);
        return;
    }
    if (function->shape >= SEND && function->shape <= RECEIVE)
        read_message(operation, function, arguments);
    else
        operation_read_other(operation, function, arguments);
    operation->work = operation->outgoing + operation->incoming + OVERHEAD_AS_BYTES;
}
