/* Finds the OpenMP runtime's function that a call would have reached without us. A process can have several
 * runtimes: in local scopes, or told apart only by the versions of their symbols. */
#pragma once

#include "collector/next.h"

/* The body or task that this thread runs for us. What it calls last may return straight to us. */
extern THREAD_LOCAL const void *runtime_client;

/* `caller` is any address in the calling file's code. Never nullptr: with no runtime at all the process ends,
 * as the loader would have ended it. */
void *runtime_function(const struct next *next, const void *caller);

/* The function of that name in the same file as `function`, or nullptr. */
void *runtime_sibling(const struct next *next, const void *function);

#define RUNTIME(name, caller) ((typeof(name) *)runtime_function(NEXT_RECORD(#name), (const void *)(caller)))

/* In a wrapper. */
#define CALLER __builtin_return_address(0)
