/* A program that filters its own system calls, as `file` and `man` do, often has the kernel kill it for any
 * that it did not foresee. Ours are such calls, so measuring ends first. */
#include <stdarg.h>
#include <sys/prctl.h>

#include "collector/next.h"
#include "collector/process.h"

EXPORTED int prctl(int option, ...)
{
    unsigned long words[4];
    va_list arguments;
    va_start(arguments, option);
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        words[i] = va_arg(arguments, unsigned long);
    va_end(arguments);

    /* libseccomp installs its filter by a raw system call, but gives up privileges here just before. */
    if (option == PR_SET_NO_NEW_PRIVS || option == PR_SET_SECCOMP)
        process_withdraw();
    return NEXT(prctl)(option, words[0], words[1], words[2], words[3]);
}
