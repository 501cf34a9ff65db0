/* What the tables of wrappers are made with. Like all of this probe, a wrapper may run in a signal handler.
 */
#pragma once

#include <stdarg.h>

#include "collector/io/call.h"

/* Begins the definition of the exported function `name`, whatever the headers say of that name. */
#define WRAPPER(type, name, parameters)                                                                      \
    EXPORTED type wrap_##name parameters __asm__(#name);                                                     \
    type wrap_##name parameters

/* A library of the program's may use such a name for a function or variable of its own, which our wrapper
 * would hide. So the wrapper is given the C library's version of the name alone, which only calls of that
 * library ask for. HAS_VERSIONS says that versions.map is linked in. */
#if !defined(HAS_VERSIONS)
#define EVERYDAY_NAME(name, version, version_on_aarch64)
#elif defined(__aarch64__)
#define EVERYDAY_NAME(name, version, version_on_aarch64)                                                     \
    __asm__(".symver " #name ", " #name "@GLIBC_" version_on_aarch64 ", remove");
#else
#define EVERYDAY_NAME(name, version, version_on_aarch64)                                                     \
    __asm__(".symver " #name ", " #name "@GLIBC_" version ", remove");
#endif
#define OLD_EVERYDAY_NAME(name) EVERYDAY_NAME(name, "2.2.5", "2.17")

/* Declares `next`, the function to call in the end. */
#define FIND_NEXT(name)                                                                                      \
    struct next *record = NEXT_RECORD(#name);                                                                \
    typeof(wrap_##name) *next = LOAD(&record->function) ?: wrapper_find(record)

/* Also declares `call`, whose thread is nullptr if it is not to be counted. */
#define BEGIN(name)                                                                                          \
    FIND_NEXT(name);                                                                                         \
    struct call call = {                                                                                     \
        .thread = wrapper_thread(), .callee = record->original, .frame = __builtin_frame_address(0)}

/* A wrapper that times its function, and then runs `counting`, which can use `call` and `result`. */
#define TIMED(type, name, parameters, arguments, counting)                                                   \
    WRAPPER(type, name, parameters)                                                                          \
    {                                                                                                        \
        BEGIN(name);                                                                                         \
        call_start(&call);                                                                                   \
        type result = next arguments;                                                                        \
        call_stop(&call);                                                                                    \
        counting;                                                                                            \
        return result;                                                                                       \
    }

/* A wrapper whose parameters end in `format` and dots. They cannot be passed on, so it calls `v_name` with
 * the given arguments and a list, between `before` and `after`; call paths still show `name`. */
#define VARIADIC(name, v_name, parameters, before, after, ...)                                               \
    WRAPPER(int, name, parameters)                                                                           \
    {                                                                                                        \
        BEGIN(v_name);                                                                                       \
        call.callee = ORIGINAL(name);                                                                        \
        va_list list;                                                                                        \
        va_start(list, format);                                                                              \
        before;                                                                                              \
        int result = next(__VA_ARGS__, list);                                                                \
        after;                                                                                               \
        va_end(list);                                                                                        \
        return result;                                                                                       \
    }

/* What other probes do while the collector is at work is not the program's I/O. */
static inline struct thread *wrapper_thread(void)
{
    struct thread *thread = calls_thread();
    return thread && !thread->paused && !own_work ? thread : nullptr;
}

/* As next_find, but never nullptr. */
void *wrapper_find(struct next *record);
