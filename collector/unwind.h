/* Turns an interrupted thread's registers into its call path. Safe in the signal handler, and whatever
 * the stack holds: every read is checked first. It never guesses a caller. */
#pragma once

#include "collector/arch.h"
#include "common/activity.h"

#define PATH_DEPTH_MAX 1024

struct stack_bounds {
    uintptr_t low, high;
};

struct call_path {
    size_t depth;
    enum activity activity;
    unsigned lookups; /* addresses that were not cached */
    /* Keys of the arena, innermost first. The last is RAW_OWNER_TRUNCATED when the root was not reached. */
    uint64_t frames[PATH_DEPTH_MAX + 1];
};

void unwind(const mcontext_t *interrupted, struct stack_bounds stack, struct call_path *path);
