/* Makes wrappers from names alone. Each function takes at most six integers or pointers, which arrive in
 * registers, and returns one, so its wrapper can pass on all six as a to f. */
#pragma once

#include "collector/wallclock/account.h"

#define WORDS long a, long b, long c, long d, long e, long f

/* As variadic, which suits the others too. */
#define PASS_ON(next) ((long (*)(long, ...))next_function(next))(a, b, c, d, e, f)

/* The header may declare the name in its own way, so the C function has another. */
#define WRAPPER(name, ...)                                                                                   \
    EXPORTED long wrap_##name(__VA_ARGS__) __asm__(#name);                                                   \
    long wrap_##name(__VA_ARGS__)

/* Inlined, since each return that follows a system call is mispredicted. */
__attribute__((always_inline)) static inline long wrap_timed(WORDS, struct next *next)
{
    return TIMED(next->original, PASS_ON(next));
}

#define WRAP(name)                                                                                           \
    WRAPPER(name, WORDS)                                                                                     \
    {                                                                                                        \
        return wrap_timed(a, b, c, d, e, f, NEXT_RECORD(#name));                                             \
    }

/* For a call that can be seen not to block, and then costs next to nothing. */
#define WRAP_UNLESS(name, is_quick)                                                                          \
    WRAPPER(name, WORDS)                                                                                     \
    {                                                                                                        \
        struct next *next = NEXT_RECORD(#name);                                                              \
        return (is_quick) ? PASS_ON(next) : wrap_timed(a, b, c, d, e, f, next);                              \
    }

/* A program that finds a function there goes on to call it, so none is offered that libc lacks. */
#define NOTHING(...)
#define ALL_OF(...) __VA_ARGS__
#if __GLIBC_PREREQ(2, 31)
#define SINCE_2_31 ALL_OF
#else
#define SINCE_2_31 NOTHING
#endif
#if __GLIBC_PREREQ(2, 33)
#define SINCE_2_33 ALL_OF
#define BEFORE_2_33 NOTHING
#else
#define SINCE_2_33 NOTHING
#define BEFORE_2_33 ALL_OF
#endif
#if __GLIBC_PREREQ(2, 35)
#define SINCE_2_35 ALL_OF
#else
#define SINCE_2_35 NOTHING
#endif
#if __GLIBC_PREREQ(2, 38)
#define SINCE_2_38 ALL_OF
#else
#define SINCE_2_38 NOTHING
#endif
