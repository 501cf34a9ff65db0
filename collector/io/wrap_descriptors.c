/* The calls that give a descriptor's number another meaning, and fcntl. */
#include <fcntl.h>
#include <limits.h>

#include "collector/io/descriptors.h"
#include "collector/io/wrap.h"

/* `forgetting` can use `result` and the parameters, which are all words. */
#define FORGETS(name, forgetting)                                                                            \
    WRAPPER(int, name, (long a, long b, long c))                                                             \
    {                                                                                                        \
        FIND_NEXT(name);                                                                                     \
        int result = next(a, b, c);                                                                          \
        forgetting;                                                                                          \
        return result;                                                                                       \
    }

FORGETS(dup2, descriptors_forget(result))
FORGETS(dup3, descriptors_forget(result))
FORGETS(close_range, descriptors_forget_range(a, b))
FORGETS(closefrom, descriptors_forget_range(MAX((int)a, 0), UINT_MAX))

/* MPI-IO can spend most of its time waiting for locks. */
static void count_control(struct call *call, int fd, int command)
{
    if (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK || command == F_OFD_SETLKW)
        descriptors_count(call, fd, PLAIN);
}

#define CONTROL(name)                                                                                        \
    TIMED(int, name, (int fd, int command, long argument), (fd, command, argument),                          \
          count_control(&call, fd, command))

CONTROL(fcntl)
CONTROL(fcntl64)

/* It leaves no frame, as clone and vfork return through it twice. */
WRAPPER(long, syscall, (long number, long a, long b, long c, long d, long e, long f))
{
    if (number == SYS_close)
        descriptors_forget((int)a);
#ifdef SYS_dup2
    if (number == SYS_dup2)
        descriptors_forget((int)b);
#endif
    if (number == SYS_dup3)
        descriptors_forget((int)b);
#ifdef SYS_close_range
    if (number == SYS_close_range)
        descriptors_forget_range(a, b);
#endif
    typeof(wrap_syscall) *next = NEXT_NAMED("syscall");
    __attribute__((musttail)) return next(number, a, b, c, d, e, f);
}
