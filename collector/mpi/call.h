/* One intercepted call, from its wrapper to the next definition and back. */
#pragma once

#include "collector/mpi/binding.h"
#include "collector/mpi/books.h"

#define MPI_SUCCESS 0

word call_intercept(unsigned number, enum spelling spelling, const char *symbol, word *arguments,
                    const uintptr_t *frame);

struct call {
    const struct function *function;
    void *target;
    word *arguments;
    struct books *books;
    word result;
    uint64_t time;
};

static inline word call_target(void *target, unsigned arity, const word *a)
{
    typedef word few(word, word, word, word, word, word);
    typedef word many(word, word, word, word, word, word, word, word, word, word, word, word, word);
    if (arity <= 6)
        return ((few *)target)(a[0], a[1], a[2], a[3], a[4], a[5]);
    return ((many *)target)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

/* Brings the account up to `time` since the call began. */
static inline void call_credit(struct books *books, uint64_t time)
{
    uint64_t more = excess(time, books->credited);
    books->account.path[TIME] += more;
    books->account.total[TIME] += more;
    books->credited += more;
}

/* Makes the call and times it. Returns whether it succeeded. */
__attribute__((always_inline)) static inline bool call_make(struct call *call)
{
    struct books *books = call->books;
    bool is_counted = books->account.path;
    if (is_counted) {
        books->credited = 0;
        books->start = stopwatch_now();
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        books->is_timing = true;
    }
    call->result = call_target(call->target, call->function->arity, call->arguments);
    if (is_counted) {
        books->is_timing = false;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        call_credit(books, call->time = stopwatch_since(books->start));
    }
    return (int)call->result == MPI_SUCCESS;
}

/* The rest of a call that takes requests; in completion.c. */
void call_start_requests(struct call *call);
void call_free_request(struct call *call);
void call_finish_requests(struct call *call);
