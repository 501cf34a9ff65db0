/* The calls that start, complete and free requests. */
#pragma once

#include "collector/mpi/call.h"

/* These make the call, and return its result. */
uword completion_start(struct call call);
uword completion_free(struct call call);

/* After an error statuses cannot be relied on, but the handles of the requests that ended have changed. */
void completion_forget_ended(struct books *books, const uword *handles, uword array, int count);

/* `time` is how long the call can have waited. */
void completion_count(struct books *books, const uword *handles, const int *indices, int completed,
                      uword statuses, uint64_t time);

/* How many requests a successful call has completed. *indices becomes theirs, unless they are the first. */
INLINE int count_completed(const struct call *call, int count, const int **indices)
{
    const uword *a = call->arguments;
    const struct function *function = call->function;
    if (function->shape == FINISH_SOME) {
        *indices = (const int *)a[3];
        return *(const int *)a[2];
    }
    if (function->mode == POLLING && !*(const int *)a[function->arity - 2])
        return 0;
    if (function->shape != FINISH_ANY)
        return count;
    *indices = (const int *)a[2];
    return **indices >= 0;
}

INLINE void completion_finish(struct call *call)
{
    const struct function *function = call->function;
    struct books *books = call->books;
    bool is_one = function->shape == FINISH_ONE;
    int count = is_one ? 1 : (int)call->arguments[0];
    uword array = call->arguments[!is_one], *statuses = &call->arguments[function->arity - 1];
    uword *handles =
        count > 0 && array ? books_scratch(books, count * (sizeof(uword) + sizeof(union status))) : nullptr;
    if (!handles) {
        call_make(call);
        return;
    }
    /* MPI overwrites the handles of those that end. */
    for (int i = 0; i < count; i++)
        handles[i] = handle_at(array, i);
    if (*statuses == mpi.abi.no_status)
        *statuses = (uword)(handles + count);
    if (!call_make(call)) {
        completion_forget_ended(books, handles, array, count);
        return;
    }

    const int *indices = nullptr;
    int completed = count_completed(call, count, &indices);
    /* A test never waits: the program may do useful work between tests. */
    if (completed > 0)
        completion_count(books, handles, indices, completed, *statuses,
                         function->mode == POLLING ? 0 : call->time);
}
