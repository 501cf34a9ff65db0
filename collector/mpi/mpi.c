#include "collector/mpi/intercept.h"

THREAD_LOCAL struct books *own_books;

/* Runs in the signal handler. A job that is killed inside a call, as in a deadlock, so keeps that time. */
static void sampled(struct thread *thread, uint64_t, uint64_t weight)
{
    struct books *books = own_books;
    if (books && books->timing != NOT_TIMED && is_inside(books, thread, 0))
        call_credit(books, books->timing == BY_SAMPLES
                               ? weight
                               : excess(stopwatch_since(books->start), books->credited));
}

/* The child of a fork has another slot. Books that are in use stay, as the call will come back to them. */
static void drop_books(struct thread *)
{
    struct books *books = own_books;
    own_books = nullptr;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (books && !books->frame)
        books_close(books);
}

PROBE(mpi) = {.begin_thread = drop_books, .end_thread = drop_books, .sampled = sampled};
