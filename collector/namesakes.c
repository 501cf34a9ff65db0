/* ISO C lets a program use POSIX's names for things of its own, which then stand in for libc's functions
 * in every library. These hidden definitions take the collector's calls past the program. */
#include "collector/next.h"

#define POSIX_FUNCTIONS(X)                                                                                   \
    X(access)                                                                                                \
    X(basename) X(clock_gettime) X(fnmatch) X(getauxval) X(getpid) X(mkdir) X(setenv) X(uname) X(unsetenv)

/* All take at most three integers or pointers, and return one. */
typedef long function(long, long, long);

#define FORWARD(name)                                                                                        \
    function forward_##name __asm__(#name);                                                                  \
    long forward_##name(long a, long b, long c)                                                              \
    {                                                                                                        \
        return ((function *)NEXT_NAMED(#name))(a, b, c);                                                     \
    }

POSIX_FUNCTIONS(FORWARD)
