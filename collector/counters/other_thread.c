#include "collector/counters/other_thread.h"

#include <fcntl.h>

#include "collector/sys.h"

/* Of /proc's stat, counted from the one after the thread's name. */
enum { FIELD_MINOR_FAULTS = 8, FIELD_MAJOR_FAULTS = 10 };

/* The clock's number is made as pthread_getcpuclockid makes it. */
uint64_t other_thread_clock(int tid)
{
    return sys_clock((clockid_t)(~(unsigned)tid << 3 | 6));
}

static long read_stat(int tid, char *text, size_t size)
{
    static const char before[] = "/proc/self/task/", after[] = "/stat";
    char path[64], *start = path + sizeof path - sizeof after;
    memcpy(start, after, sizeof after);
    for (; tid; tid /= 10)
        *--start = (char)('0' + tid % 10);
    start -= sizeof before - 1;
    memcpy(start, before, sizeof before - 1);
    long fd = SYS(openat, AT_FDCWD, start, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    long length = SYS(read, fd, text, size);
    SYS(close, fd);
    return length;
}

struct rusage other_thread_usage(int tid)
{
    char text[512] = "";
    long length = read_stat(tid, text, sizeof text), at = length;
    /* The name may hold anything. */
    while (at > 0 && text[at - 1] != ')')
        at--;
    struct rusage usage = {};
    for (int field = 0; at > 0 && at < length; at++)
        if (text[at] == ' ')
            field++;
        else if (field == FIELD_MINOR_FAULTS)
            usage.ru_minflt = 10 * usage.ru_minflt + text[at] - '0';
        else if (field == FIELD_MAJOR_FAULTS)
            usage.ru_majflt = 10 * usage.ru_majflt + text[at] - '0';
    return usage;
}
