/* The process's requests, from the call that makes each to the one that ends it. They are filled and read in
 * place, since copying what has just been written stalls the processor. */
#pragma once

#include "collector/mpi/operation.h"

struct request {
    struct request *next; /* private */
    uword handle;
    const struct books *maker;
    struct operation operation;
    struct account account; /* of the call that started it */
    bool is_persistent, is_active;
};

/* The work of the active requests, which any call may carry forward. */
extern uint64_t requests_work __attribute__((visibility("hidden")));

/* An inactive one, to be filled and then added; nullptr when there is no memory. */
struct request *requests_new(void);
void requests_add(struct request *request, const struct books *maker, uword handle);

/* The caller's request with that handle, or nullptr. Unless it is persistent, it is found only once. */
struct request *requests_claim(const struct books *books, uword handle);

/* For one that was claimed. */
void requests_delete(struct request *request);

static inline void requests_set_active(struct request *request, bool is_active)
{
    add_shared(&requests_work, (is_active - request->is_active) * request->operation.work);
    request->is_active = is_active;
}

/* By the call that the thread is in. */
INLINE void requests_start(struct request *request, struct books *books)
{
    request->account = books->account;
    requests_set_active(request, true);
    operation_begin(&request->operation, books);
}
