/* Linked into every probe. */
#include "collector/probe.h"

#include <errno.h>

__attribute__((constructor(101))) static void find_wrapped_functions(void)
{
    int saved_errno = errno;
    next_find_all(probes_find_original);
    errno = saved_errno;
}
