/* ISO C lets a program use POSIX's names for things of its own, which then stand in for libc's functions
 * in every library. These hidden definitions take the collector's calls past the program and its
 * libraries. */
#include "collector/next.h"

/* All take at most three integers or pointers, and return one. */
typedef long function(long, long, long);

#define FORWARD(name) FORWARD_SINCE(name, LIBC_FIRST)
#define FORWARD_SINCE(name, since)                                                                           \
    function forward_##name __asm__(#name);                                                                  \
    long forward_##name(long a, long b, long c)                                                              \
    {                                                                                                        \
        struct next *next = NEXT_RECORD_WITH(#name, .version = (since), .is_libcs = true);                   \
        return ((function *)next_function(next))(a, b, c);                                                   \
    }

FORWARD(access)
FORWARD(basename)
FORWARD_SINCE(clock_gettime, "GLIBC_2.17")
FORWARD(close)
FORWARD(fnmatch)
FORWARD_SINCE(getauxval, LIBC_VERSION("2.16", "2.17"))
FORWARD(getpid)
FORWARD(isatty)
FORWARD(mkdir)
FORWARD(open)
FORWARD(read)
FORWARD(setenv)
FORWARD(uname)
FORWARD(unlink)
FORWARD(unsetenv)
FORWARD(write)
