/* The way of a call, from its wrapper to the next definition and back. */
#pragma once

#include "collector/mpi/binding.h"
#include "collector/mpi/completion.h"
#include "collector/mpi/repeats.h"
#include "collector/mpi/requests.h"

/* Class 2 in both ABIs. It also answers a program that has found a function which only we define. */
#define MPI_ERR_COUNT 2

/* Whether the thread is still inside the call in its books, seen from a stack address. An error handler may
 * have thrown or jumped out of it. */
INLINE bool is_inside(const struct books *books, const struct thread *thread, uintptr_t here)
{
    uintptr_t frame = (uintptr_t)books->frame, size = thread->stack.high - thread->stack.low;
    if (!frame)
        return false;
    if (frame - thread->stack.low >= size)
        return here != frame;
    return (here < frame || here - thread->stack.low >= size) && books->frame[1] == books->caller;
}

INLINE void make_request(struct call *call)
{
    struct request *request = call_make(call) ? requests_new() : nullptr;
    if (!request)
        return;
    const struct function *function = call->function;
    operation_read(&request->operation, function, call->arguments);
    if (!(request->is_persistent = function->mode == PERSISTENT))
        requests_start(request, call->books);
    else if (request->operation.parts & SENDS_MESSAGE)
        peers_make_lasting(&request->operation.to);
    requests_add(request, call->books, handle_at(call->arguments[function->arity - 1], 0));
}

INLINE void move_data(struct call *call)
{
    const struct function *function = call->function;
    struct books *books = call->books;
    uword *last = &call->arguments[function->arity - 1];
    enum shape shape = function->shape;
    bool has_status =
        (shape >= RECEIVE && shape <= BLOCKING_PROBE) || shape == FILE_READ || shape == FILE_READ_AT;
    /* Only a status tells how much has come, and from whom. */
    union status own_status = {};
    uword given = *last,
          status = *last = has_status && given == mpi.abi.no_status ? (uword)&own_status : given;
    bool has_succeeded = call_make(call);
    *last = given;
    if (!has_succeeded || !books->account.path)
        return;

    struct operation operation;
    operation_read(&operation, function, call->arguments);
    uint64_t *peer = operation_begin(&operation, books), work = operation.work;
    int source = -1;
    if (has_status)
        work = operation_end(&operation, books, &books->account, status, &source);
    if (operation.cause < LATE_SENDER)
        return;
    if (operation.cause == LATE_SENDER)
        peer = source < 0 ? nullptr : peers_find(&books->peers, &operation.to, source);
    books_judge(books, operation.cause, peer, work + LOAD(&requests_work), call->time);
}

INLINE void open_account(struct books *books, unsigned function, const void *shown, const uintptr_t *frame)
{
    struct thread *thread = calls_thread();
    books->account.path = nullptr;
    if (!thread)
        return;
    books->account = (struct account){calls_find(thread, &path_form, shown, frame),
                                      books->totals[function] ?: books_find_total(books, function), function};
    books->account.path[CALLS]++;
    books->account.total[CALLS]++;
}

/* The books for a call of the program's own, and nullptr for one that MPI or a tool makes on its behalf.
 * While the rank is paused its requests are still followed. */
INLINE struct books *enter(const uintptr_t *frame)
{
    struct thread *thread = this_thread;
    if (!thread || !thread->owns_slot || process.ended)
        return nullptr;
    struct books *books = own_books ?: (own_books = books_open());
    if (!books || is_inside(books, thread, (uintptr_t)frame))
        return nullptr;
    books->timing = NOT_TIMED;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    books->frame = frame;
    books->caller = frame[1];
    return books;
}

/* `frame` is the wrapper's. */
INLINE uword intercept(unsigned number, enum spelling spelling, const char *symbol, uword *arguments,
                       const uintptr_t *frame)
{
    const struct function *function = &functions[number];
    struct binding spare;
    uintptr_t caller =
        (uintptr_t)__builtin_extract_return_addr((void *)frame[1]) & ((UINT64_C(1) << ARCH_ADDRESS_BITS) - 1);
    const struct binding *binding =
        binding_find(number, spelling, caller) ?: binding_make(number, spelling, symbol, caller, &spare);
    if (!binding->target || (binding->is_narrowed && !operation_fits_ints(function, arguments)))
        return MPI_ERR_COUNT;
    if (function->shape == FREES_HANDLE && binding->is_known && arguments[0])
        peers_forget(handle_at(arguments[0], 0));

    bool is_fortran = spelling >= SPELLED_FORTRAN;
    bool is_counted = binding->is_counted && !(is_fortran && arguments[0] && *(const int *)arguments[0]);
    struct books *books = is_counted ? enter(frame) : nullptr;
    if (!books)
        return call_target(binding->target, function->arity, arguments);
    open_account(books, number - binding->is_narrowed, binding->shown, frame);
    struct call call = {function, binding->target, arguments, books, 0, 0};
    enum shape shape = function->shape;
    /* A stub may stand before an MPI that never starts. */
    if (is_fortran || (shape >= UNSEEN_TRAFFIC && !library_runs()))
        shape = PLAIN;
    if (repeated_place(number) < REPEATED_COUNT && !is_fortran && shape == function->shape)
        repeats_remember(books, number, spelling, binding, frame);
    if (shape >= FINISH_ONE)
        completion_finish(&call);
    else if (shape == FREES_REQUEST)
        call.result = completion_free(call);
    else if (shape >= START_ONE)
        call.result = completion_start(call);
    else if (shape >= UNSEEN_TRAFFIC && function->mode != BLOCKING)
        make_request(&call);
    else if (shape >= UNSEEN_TRAFFIC)
        move_data(&call);
    else if (call_make(&call) && shape == OPENS_SESSION)
        library_opened_session();
    books->frame = nullptr;
    return call.result;
}
