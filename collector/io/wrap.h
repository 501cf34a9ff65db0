/* What this probe's tables of wrappers are made with. */
#pragma once

#include <stdarg.h>

#include "collector/io/call.h"
#include "collector/wrapper.h"

/* Declares `next`, the function to call in the end. */
#define FIND_NEXT(name)                                                                                      \
    struct next *record = WRAPPED(name);                                                                     \
    typeof(wrap_##name) *next = next_required(record)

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
