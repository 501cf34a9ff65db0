/* ISO C lets a program use POSIX's names for things of its own, which then stand in for libc's functions
 * in every library. These hidden definitions take the collector's calls past the program. */
#include "collector/next.h"

/* All take at most three integers or pointers, and return one. */
typedef long function(long, long, long);

#define FORWARD(name)                                                                                        \
    function forward_##name __asm__(#name);                                                                  \
    long forward_##name(long a, long b, long c)                                                              \
    {                                                                                                        \
        return ((function *)NEXT_NAMED(#name))(a, b, c);                                                     \
    }

FORWARD(access)
FORWARD(basename)
FORWARD(clock_gettime)
FORWARD(close)
FORWARD(fnmatch)
FORWARD(getauxval)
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
