/* Linked into every probe. */
#include "collector/probe.h"

#include <errno.h>

__attribute__((constructor(101))) static void find_wrapped_functions(void)
{
    int saved_errno = errno;
    own_work++;
    next_find_all(probes_find_original);
    own_work--;
    errno = saved_errno;
}
