/* A short cut for the polls of a program that polls between any two steps. While they are dense, each polling
 * function remembers the first call path of a round, and a poll from there needs only its trail compared. */
#pragma once

#include "collector/mpi/binding.h"
#include "collector/mpi/completion.h"

/* After the account of a poll has been opened in the usual way. */
INLINE void repeats_remember(struct books *books, unsigned function, enum spelling spelling,
                             const struct binding *binding, const uintptr_t *frame)
{
    struct repeat *repeat = &books->repeats[repeated_place(function)];
    if (!books->polls_densely || repeat->key || !books->account.path || this_thread->origin)
        return;
    repeat->length = calls_copy_trail(this_thread, &path_form, binding->shown, frame, repeat->trail,
                                      ARRAY_SIZE(repeat->trail));
    repeat->target = binding->target;
    repeat->account = books->account;
    /* No frame is at 1, and a path that is too deep is so not tried again in this round. */
    repeat->key = repeat->length ? (uintptr_t)frame + spelling : 1;
}

/* Makes and counts the poll if it is the remembered one. */
INLINE bool repeats_poll(unsigned function, enum spelling spelling, uword *arguments, const uintptr_t *frame,
                         uword *result)
{
    struct books *books = own_books;
    if (!books)
        return false;
    const struct repeat *repeat = &books->repeats[repeated_place(function)];
    if (repeat->key != (uintptr_t)frame + spelling || books->frame || process.ended || !steering_is_open() ||
        trail_difference(repeat->trail, repeat->length))
        return false;
    books->frame = frame;
    books->caller = frame[1];
    books->account = repeat->account;
    repeat->account.path[CALLS]++;
    repeat->account.total[CALLS]++;
    struct call call = {&functions[function], repeat->target, arguments, books, 0, 0};
    if (functions[function].shape >= FINISH_ONE)
        completion_finish(&call);
    else
        call_make(&call);
    books->frame = nullptr;
    *result = call.result;
    return true;
}
