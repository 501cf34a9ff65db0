/* NEXT(name) is the function that the wrapper `name` stands before: libc's, or another tool's. */
#pragma once

#include "collector/sys.h"

struct next {
    const char *name;
    void *function;
};

void *next_find(struct next *next);

/* Many wrapped functions may be called in signal handlers, where dlsym may not. */
void next_find_all(void);

#define NEXT(symbol) ((typeof(symbol) *)NEXT_NAMED(#symbol))

#define NEXT_NAMED(name)                                                                                     \
    ({                                                                                                       \
        static struct next next __attribute__((section("rankprof_next"), used)) = {name, nullptr};           \
        LOAD(&next.function) ? next.function : next_find(&next);                                             \
    })
