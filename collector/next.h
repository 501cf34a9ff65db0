/* NEXT(name) is the function that the wrapper `name` stands before: libc's, or another tool's. */
#pragma once

#include "collector/sys.h"

struct next {
    const char *name;
    void *function;
    void *original; /* in a probe: the same beyond our other libraries */
};

void *next_find(struct next *next);

/* Many wrapped functions may be called in signal handlers, where dlsym may not. */
void next_find_all(void *(*find_original)(const char *name));

#define NEXT(symbol) ((typeof(symbol) *)NEXT_NAMED(#symbol))

#define NEXT_NAMED(name) next_function(NEXT_RECORD(name))

/* The function to show in a call path. */
#define ORIGINAL(symbol) (NEXT_RECORD(#symbol)->original)

/* Each use is a lookup as the process starts, so a wrapper that needs both functions takes the record. */
#define NEXT_RECORD(name)                                                                                    \
    ({                                                                                                       \
        static struct next next_record                                                                       \
            __attribute__((section("rankprof_next"), used, aligned(8))) = {name, nullptr, nullptr};          \
        &next_record;                                                                                        \
    })

static inline void *next_function(struct next *next)
{
    return LOAD(&next->function) ?: next_find(next);
}
