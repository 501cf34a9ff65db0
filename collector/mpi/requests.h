/* The process's requests, from the call that makes each to the one that ends it. */
#pragma once

#include "collector/mpi/operation.h"

struct request {
    word handle; /* 0 in a free place */
    const struct books *maker;
    struct operation operation;
    struct account account; /* of the call that started it */
    bool is_persistent, is_active;
};

/* The work of the active requests, which any call may carry forward. */
extern uint64_t requests_work __attribute__((visibility("hidden")));

/* For the call that the thread has just made. */
void requests_add(const struct books *books, word handle, const struct operation *operation,
                  bool is_persistent);

/* These copy the request to *found, and return false for one that is unknown or not in the state for it. */
bool requests_start(const struct books *books, word handle, struct request *found);
bool requests_finish(const struct books *books, word handle, bool is_freed, struct request *found);
