/* Makes wrappers from names alone. Each function takes at most six integers or pointers, which arrive in
 * registers, and returns one, so its wrapper can pass on all six as a to f. */
#pragma once

#include "collector/wallclock/account.h"
#include "collector/wrapper.h"

#define WORDS long a, long b, long c, long d, long e, long f

/* As variadic, which suits the others too. */
#define PASS_ON(next) ((long (*)(long, ...))next_required(next))(a, b, c, d, e, f)

/* Inlined, since each return that follows a system call is mispredicted. */
__attribute__((always_inline)) static inline long wrap_timed(WORDS, struct next *next)
{
    return TIMED(next->original, PASS_ON(next));
}

#define WRAP(name)                                                                                           \
    WRAPPER(long, name, (WORDS))                                                                             \
    {                                                                                                        \
        return wrap_timed(a, b, c, d, e, f, WRAPPED(name));                                                  \
    }

/* For a call that can be seen not to block, and then costs next to nothing. */
#define WRAP_UNLESS(name, is_quick)                                                                          \
    WRAPPER(long, name, (WORDS))                                                                             \
    {                                                                                                        \
        struct next *next = WRAPPED(name);                                                                   \
        return (is_quick) ? PASS_ON(next) : wrap_timed(a, b, c, d, e, f, next);                              \
    }
