#include "collector/mpi/completion.h"

#include "collector/mpi/requests.h"

/* What a call's completed requests have in common. */
struct harvest {
    uint64_t work;
    unsigned cause;
    uint64_t *peer; /* of those with that cause, if they have but one */
    bool can_wait;
    bool is_unclear; /* part of the time was a file's or a window's */
};

uword completion_start(struct call call)
{
    bool is_one = call.function->shape == START_ONE;
    int count = !call_make(&call) ? 0 : is_one ? 1 : (int)call.arguments[0];
    for (int i = 0; i < count; i++) {
        struct request *request = requests_claim(call.books, handle_at(call.arguments[!is_one], i));
        if (request && request->is_persistent)
            requests_start(request, call.books);
        else if (request)
            requests_delete(request);
    }
    return call.result;
}

uword completion_free(struct call call)
{
    uword handle = call.arguments[0] ? handle_at(call.arguments[0], 0) : 0;
    struct request *request = call_make(&call) ? requests_claim(call.books, handle) : nullptr;
    if (!request)
        return call.result;
    int source;
    if (request->is_active)
        operation_end(&request->operation, call.books, &request->account, 0, &source);
    requests_delete(request);
    return call.result;
}

/* A call that waits for several kinds of thing is put down to the likeliest. */
static int likelihood(unsigned cause)
{
    return cause == COLLECTIVE_WAIT ? 3 : cause == LATE_SENDER ? 2 : cause == LATE_RECEIVER;
}

static void reap(struct harvest *harvest, struct books *books, const struct request *request, uword status)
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

void completion_forget_ended(struct books *books, const uword *handles, uword array, int count)
{
    for (int i = 0; i < count; i++) {
        struct request *request =
            handle_at(array, i) != handles[i] ? requests_claim(books, handles[i]) : nullptr;
        if (request)
            requests_delete(request);
    }
}

void completion_count(struct books *books, const uword *handles, const int *indices, int completed,
                      uword statuses, uint64_t time)
{
    struct harvest harvest = {.can_wait = time && books->account.path};
    for (int i = 0; i < completed; i++) {
        struct request *request = requests_claim(books, handles[indices ? indices[i] : i]);
        if (!request)
            continue;
        if (request->is_active)
            reap(&harvest, books, request, statuses + i * mpi.abi.status_size);
        if (request->is_persistent)
            requests_set_active(request, false);
        else
            requests_delete(request);
    }
    if (harvest.cause && !harvest.is_unclear)
        books_judge(books, harvest.cause, harvest.peer, harvest.work + LOAD(&requests_work), time);
}
