/* NEXT(name) is the function that the wrapper `name` stands before: libc's, or another tool's. */
#pragma once

#include "collector/sys.h"

struct next {
    const char *name;
    void *function;
    void *original;      /* in a probe: the same beyond our other libraries */
    const char *version; /* that the wrapper's callers were linked to; may be nullptr or empty */
    bool is_libcs;       /* only the C library's own function will do */
};

#ifdef __aarch64__
#define LIBC_VERSION(on_x86_64, on_aarch64) "GLIBC_" on_aarch64
#else
#define LIBC_VERSION(on_x86_64, on_aarch64) "GLIBC_" on_x86_64
#endif
#define LIBC_FIRST LIBC_VERSION("2.2.5", "2.17")

void *next_find(struct next *next);

/* As next_find, but keeps errno, and in place of nullptr gives a function that fails with ENOSYS. */
void *next_find_required(struct next *next);

/* Many wrapped functions may be called in signal handlers, where dlsym may not. */
void next_find_all(void *(*find_original)(const char *name));

#define NEXT(symbol) ((typeof(symbol) *)NEXT_NAMED(#symbol))

#define NEXT_NAMED(name) next_function(NEXT_RECORD(name))

/* The function to show in a call path. */
#define ORIGINAL(symbol) (NEXT_RECORD(#symbol)->original)

/* Each use is a lookup as the process starts, so a wrapper that needs both functions takes the record. */
#define NEXT_RECORD(name) NEXT_RECORD_WITH(name)
#define NEXT_RECORD_WITH(symbol, ...)                                                                        \
    ({                                                                                                       \
        static struct next next_record                                                                       \
            __attribute__((section("rankprof_next"), used, aligned(8))) = {.name = symbol, __VA_ARGS__};     \
        &next_record;                                                                                        \
    })

static inline void *next_function(struct next *next)
{
    return LOAD(&next->function) ?: next_find(next);
}

static inline void *next_required(struct next *next)
{
    return LOAD(&next->function) ?: next_find_required(next);
}
