/* What a call moves, read from its arguments once MPI has accepted them. */
#pragma once

#include "collector/mpi/books.h"

enum part : uint8_t {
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
    uint8_t parts;
    uint8_t cause;
};

void operation_read(struct operation *operation, const struct function *function, const word *arguments);
void operation_read_collective(struct operation *operation, const struct function *function,
                               const word *arguments);

/* Whether a large twin's counts would fit the older function. */
bool operation_fits_ints(const struct function *function, const word *arguments);

/* Counts what is known when it starts. Returns the amounts of the peer that it is sent to, or nullptr. */
uint64_t *operation_begin(const struct operation *operation, struct books *books);

/* Counts what has arrived, for the call that started it. Without a status that is all that it asked for.
 * Returns the work that was done, and sets *source to a rank or to a negative number. */
uint64_t operation_end(const struct operation *operation, struct books *books, const struct account *account,
                       const struct arrival *arrival, int *source);

static inline int64_t count_at(const struct function *function, const word *arguments, size_t i)
{
    return function->is_large ? (int64_t)arguments[i] : (int)arguments[i];
}

/* Of a count and the type that follows it. */
static inline uint64_t bytes_at(const struct function *function, const word *arguments, size_t i)
{
    return library_bytes(count_at(function, arguments, i), arguments[i + 1]);
}
