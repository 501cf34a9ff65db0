/* The calls that start, complete and free requests. */
#include "collector/mpi/call.h"
#include "collector/mpi/requests.h"

/* What a call's completed requests have in common. */
struct harvest {
    uint64_t work;
    unsigned cause;
    uint64_t *peer;  /* of those with that cause, if they have but one */
    bool can_wait;   /* a test cannot, since the program may do useful work between tests */
    bool is_unclear; /* part of the time was a file's or a window's */
};

void call_start_requests(struct call *call)
{
    bool is_one = call->function->shape == START_ONE;
    int count = is_one ? 1 : (int)call->arguments[0];
    if (!call_make(call))
        return;
    for (int i = 0; i < count; i++) {
        struct request *request = requests_claim(call->books, handle_at(call->arguments[!is_one], i));
        if (request && request->is_persistent)
            requests_start(request, call->books);
        else if (request)
            requests_delete(request);
    }
}

void call_free_request(struct call *call)
{
    word handle = call->arguments[0] ? handle_at(call->arguments[0], 0) : 0;
    struct request *request = call_make(call) ? requests_claim(call->books, handle) : nullptr;
    if (!request)
        return;
    int source;
    if (request->is_active)
        operation_end(&request->operation, call->books, &request->account, 0, &source);
    requests_delete(request);
}

/* A call that waits for several kinds of thing is put down to the likeliest. */
static int likelihood(unsigned cause)
{
    return cause == COLLECTIVE_WAIT ? 3 : cause == LATE_SENDER ? 2 : cause == LATE_RECEIVER;
}

static void reap(struct harvest *harvest, struct books *books, const struct request *request, word status)
{
    const struct operation *operation = &request->operation;
    int rank;
    harvest->work += operation_end(operation, books, &request->account, status, &rank);
    harvest->is_unclear |= operation->cause == NOT_JUDGED;
    if (!harvest->can_wait || operation->cause < LATE_SENDER ||
        likelihood(operation->cause) < likelihood(harvest->cause))
        return;
    if (operation->cause == LATE_RECEIVER)
        rank = operation->to.rank;
    uint64_t *peer = rank < 0 ? nullptr : peers_find(&books->peers, &operation->to, rank);
    harvest->peer = operation->cause != harvest->cause || peer == harvest->peer ? peer : nullptr;
    harvest->cause = operation->cause;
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
    for (int i = 0; i < count; i++) {
        struct request *request =
            handle_at(array, i) != handles[i] ? requests_claim(books, handles[i]) : nullptr;
        if (request)
            requests_delete(request);
    }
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
    struct harvest harvest = {.can_wait = function->mode == BLOCKING && books->account.path};
    for (int i = 0; i < completed; i++) {
        struct request *request = requests_claim(books, handles[indices ? indices[i] : i]);
        if (!request)
            continue;
        if (request->is_active)
            reap(&harvest, books, request, *statuses + i * mpi.abi.status_size);
        if (request->is_persistent)
            requests_set_active(request, false);
        else
            requests_delete(request);
    }
    if (harvest.cause && !harvest.is_unclear)
        books_judge(books, harvest.cause, harvest.peer, harvest.work + LOAD(&requests_work), call->time);
}
