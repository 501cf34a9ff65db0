/* C89 that is also C++. It fails if a call changes errno. */
#include <errno.h>

#include "include/rankprof.h"

int main(void)
{
    errno = 0;
    rankprof_pause();
    rankprof_region_begin("unmeasured");
    rankprof_region_end("unmeasured");
    rankprof_resume();
    rankprof_region_begin("measured");
    rankprof_region_end("measured");
    return errno;
}
