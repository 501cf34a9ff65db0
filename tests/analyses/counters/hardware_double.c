/* Preloaded into the planner, it lets every event of the processor's start, and so shows which formulas a
 * node with counters would choose. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_perf_event_open && ((struct perf_event_attr *)words[0])->type != PERF_TYPE_SOFTWARE)
        return dup(STDERR_FILENO);
    typeof(syscall) *next = dlsym(RTLD_NEXT, "syscall");
    return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
