/* Stands for another tool, or an MPI library, behind the collector. As a plugin it is also the caller. */
#include <stdarg.h>
#include <stdio.h>

int MPI_Pcontrol(int level, ...);
int call_pcontrol(void);

int MPI_Pcontrol(int level, ...)
{
    va_list arguments;
    va_start(arguments, level);
    const char *first = va_arg(arguments, const char *), *second = va_arg(arguments, const char *);
    va_end(arguments);
    printf("tool: %d %s %s\n", level, first, second);
    return level == 7 ? 42 : 0;
}

int call_pcontrol(void)
{
    volatile int result = MPI_Pcontrol(7, "from", "plugin");
    return result;
}
