/* Finds the OpenMP runtime's function that a call would have reached without us. A runtime that was there
 * when the process started serves everyone. Those that come later may be in local scopes, and several. */
#pragma once

#include "collector/next.h"

/* The body or task that this thread runs for us. What it calls last may return straight to us. */
extern THREAD_LOCAL const void *runtime_client;

/* `caller` is any address in the calling file's code. Never nullptr: with no runtime at all the process ends,
 * as the loader would have ended it. */
void *runtime_bind(const struct next *next, const void *caller);

static inline void *runtime_function(const struct next *next, const void *caller)
{
    return LOAD(&next->function) ?: runtime_bind(next, caller);
}

#define RUNTIME(name, caller) ((typeof(name) *)runtime_function(NEXT_RECORD(#name), (const void *)(caller)))

/* In a wrapper. */
#define CALLER __builtin_return_address(0)
