/* The calls that start, complete and free requests. */
#include "collector/mpi/call.h"
#include "collector/mpi/requests.h"

/* What a call's completed requests have in common. */
struct harvest {
    uint64_t work;
    unsigned cause;
    struct address peer; /* of those with that cause; a negative rank if it is not one alone */
    bool is_unclear;     /* part of the time was a file's or a window's */
};

void call_start_requests(struct call *call)
{
    bool is_one = call->function->shape == START_ONE;
    int count = is_one ? 1 : (int)call->arguments[0];
    if (!call_make(call))
        return;
    struct request request;
    for (int i = 0; i < count; i++)
        if (requests_start(call->books, handle_at(call->arguments[!is_one], i), &request))
            operation_begin(&request.operation, call->books);
}

void call_free_request(struct call *call)
{
    word handle = call->arguments[0] ? handle_at(call->arguments[0], 0) : 0;
    struct request request;
    int source;
    if (call_make(call) && requests_finish(call->books, handle, true, &request))
        operation_end(&request.operation, call->books, &request.account, nullptr, &source);
}

/* A call that waits for several kinds of thing is put down to the likeliest. */
static int likelihood(unsigned cause)
{
    return cause == COLLECTIVE_WAIT ? 3 : cause == LATE_SENDER ? 2 : cause == LATE_RECEIVER;
}

static void reap(struct harvest *harvest, struct books *books, word handle, struct arrival arrival)
{
    struct request request;
    if (!requests_finish(books, handle, false, &request))
        return;
    const struct operation *operation = &request.operation;
    struct address peer = operation->to;
    int source;
    harvest->work += operation_end(operation, books, &request.account, &arrival, &source);
    harvest->is_unclear |= operation->cause == NOT_JUDGED;
    if (operation->cause != LATE_RECEIVER)
        peer.rank = source;
    if (likelihood(operation->cause) > likelihood(harvest->cause)) {
        harvest->cause = operation->cause;
        harvest->peer = peer;
    } else if (operation->cause == harvest->cause &&
               (peer.group != harvest->peer.group || peer.rank != harvest->peer.rank)) {
        harvest->peer.rank = -1;
    }
}

/* How many requests a successful call has completed. *indices becomes theirs, unless they are the first. */
static int count_completed(const struct call *call, int count, const int **indices)
{
    const word *a = call->arguments;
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

/* After an error, statuses cannot be relied on. The requests that have ended are those whose handles changed.
 */
static void forget_ended(struct books *books, const word *handles, word array, int count)
{
    struct request request;
    for (int i = 0; i < count; i++)
        if (handle_at(array, i) != handles[i])
            requests_finish(books, handles[i], true, &request);
}

void call_finish_requests(struct call *call)
{
    const struct function *function = call->function;
    struct books *books = call->books;
    bool is_one = function->shape == FINISH_ONE;
    int count = is_one ? 1 : (int)call->arguments[0];
    word array = call->arguments[!is_one], *statuses = &call->arguments[function->arity - 1];
    word *handles =
        count > 0 && array ? books_scratch(books, count * (sizeof(word) + sizeof(union status))) : nullptr;
    if (!handles) {
        call_make(call);
        return;
    }
    /* MPI overwrites the handles of those that end. */
    for (int i = 0; i < count; i++)
        handles[i] = handle_at(array, i);
    if (*statuses == mpi.abi.no_status)
        *statuses = (word)(handles + count);
    if (!call_make(call)) {
        forget_ended(books, handles, array, count);
        return;
    }

    const int *indices = nullptr;
    int completed = count_completed(call, count, &indices);
    if (completed <= 0)
        return;
    struct harvest harvest = {};
    for (int i = 0; i < completed; i++)
        reap(&harvest, books, handles[indices ? indices[i] : i], status_at(*statuses, i));
    if (function->mode == POLLING || harvest.is_unclear || harvest.cause < LATE_SENDER ||
        !books->account.path)
        return;
    uint64_t *peer = harvest.peer.rank < 0 ? nullptr : peers_find(&books->peers, harvest.peer);
    books_judge(books, harvest.cause, peer, harvest.work + LATENCY_AS_BYTES + LOAD(&requests_work),
                call->time);
}
