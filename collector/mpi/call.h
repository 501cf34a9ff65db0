/* Makes and times one call. */
#pragma once

#include "collector/mpi/books.h"

#define MPI_SUCCESS 0

#define POLLS_ALWAYS_TIMED 100000
#define POLLS_IN_ROUND 1024
#define DENSE_POLL_NS 2000

struct call {
    const struct function *function;
    void *target;
    uword *arguments;
    struct books *books;
    uword result;
    uint64_t time;
};

INLINE uword call_target(void *target, unsigned arity, const uword *a)
{
    typedef uword few(uword, uword, uword, uword, uword, uword);
    typedef uword many(uword, uword, uword, uword, uword, uword, uword, uword, uword, uword, uword, uword,
                       uword);
    if (arity <= 6)
        return ((few *)target)(a[0], a[1], a[2], a[3], a[4], a[5]);
    return ((many *)target)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
}

static inline void call_credit(struct books *books, uint64_t time)
{
    books->account.path[TIME] += time;
    books->account.total[TIME] += time;
    books->credited += time;
}

/* Reading the stopwatch twice takes longer than a poll that finds nothing, and some programs poll between any
 * two steps. While they do, the samples that fall inside the polls measure their time. */
static inline enum timing call_poll_timing(struct books *books)
{
    if (__builtin_expect(++books->polls % POLLS_IN_ROUND == 0, 0)) {
        for (size_t i = 0; i < REPEATED_COUNT; i++)
            books->repeats[i].key = 0;
        uint64_t now = stopwatch_now();
        books->polls_densely = books->polls > POLLS_ALWAYS_TIMED &&
                               stopwatch_between(books->round_start, now) < POLLS_IN_ROUND * DENSE_POLL_NS;
        books->round_start = now;
    }
    return books->polls_densely ? BY_SAMPLES : BY_STOPWATCH;
}

/* Makes the call and times it. Returns whether it succeeded. */
INLINE bool call_make(struct call *call)
{
    struct books *books = call->books;
    enum timing timing = !books->account.path              ? NOT_TIMED
                         : call->function->mode == POLLING ? call_poll_timing(books)
                                                           : BY_STOPWATCH;
    if (timing == BY_STOPWATCH) {
        books->credited = 0;
        books->start = stopwatch_now();
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    books->timing = timing;
    call->result = call_target(call->target, call->function->arity, call->arguments);
    books->timing = NOT_TIMED;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (timing == BY_STOPWATCH) {
        call->time = stopwatch_since(books->start);
        call_credit(books, excess(call->time, books->credited));
    }
    return (int)call->result == MPI_SUCCESS;
}
