/* Calls that wait for a child process, which are also the only witnesses of when one was killed; and exec. */
#include <stdarg.h>
#include <sys/wait.h>

#include "collector/wallclock/lives.h"
#include "collector/wallclock/wrap.h"

static long wait_for_child(WORDS, struct next *next)
{
    CALL_ENTER(call, next->original);
    if (call.amounts)
        call.amounts[WAIT_REAPS] = true;
    long result = PASS_ON(next);
    account_leave(&call);
    return result;
}

static bool is_failure(long status)
{
    return status && *(const int *)status;
}

/* X(name, the child that it collected, has_failed), which can use the result. Less than 1 is none. */
#define REAPING_CALLS(X)                                                                                     \
    X(wait, result, is_failure(a))                                                                           \
    X(wait3, result, is_failure(a))                                                                          \
    X(wait4, result, is_failure(b))                                                                          \
    X(waitpid, result, is_failure(b))                                                                        \
    X(waitid, result == 0 && c ? ((siginfo_t *)c)->si_pid : 0, ((siginfo_t *)c)->si_status)                  \
    X(system, a &&result != -1 ? UNKNOWN_CHILD : 0, result)                                                  \
    X(pclose, result != -1 ? UNKNOWN_CHILD : 0, result)

#define WRAP_REAPING(name, collected, has_failed)                                                            \
    WRAPPER(long, name, (WORDS))                                                                             \
    {                                                                                                        \
        long word = wait_for_child(a, b, c, d, e, f, WRAPPED(name));                                         \
        int result = (int)word, child = collected;                                                           \
        if (child > 0)                                                                                       \
            lives_note_reaping(child, has_failed);                                                           \
        return word;                                                                                         \
    }
REAPING_CALLS(WRAP_REAPING)

static long replace_program(WORDS, struct next *next)
{
    account_exec(true);
    long result = PASS_ON(next);
    account_exec(false);
    return result;
}

#define WRAP_EXEC(name)                                                                                      \
    WRAPPER(long, name, (WORDS))                                                                             \
    {                                                                                                        \
        return replace_program(a, b, c, d, e, f, WRAPPED(name));                                             \
    }
WRAP_EXEC(execv)
WRAP_EXEC(execve)
WRAP_EXEC(execvp)
WRAP_EXEC(execvpe)
WRAP_EXEC(fexecve)

/* The arguments run from `first` to a null pointer, which the environment may follow. */
static long replace_by_list(long path, char *first, va_list rest, bool has_environment, struct next *next)
{
    size_t count = 1;
    va_list counted;
    va_copy(counted, rest);
    while (va_arg(counted, char *))
        count++;
    va_end(counted);
    char *arguments[count + 1];
    arguments[0] = first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(rest, char *);
    return replace_program(path, (long)arguments, has_environment ? va_arg(rest, long) : 0, 0, 0, 0, next);
}

#define WRAP_EXEC_LIST(name, with_array, has_environment)                                                    \
    WRAPPER(long, name, (long path, char *first, ...))                                                       \
    {                                                                                                        \
        va_list rest;                                                                                        \
        va_start(rest, first);                                                                               \
        long result = replace_by_list(path, first, rest, has_environment, WRAPPED(with_array));              \
        va_end(rest);                                                                                        \
        return result;                                                                                       \
    }
WRAP_EXEC_LIST(execl, execv, false)
WRAP_EXEC_LIST(execle, execve, true)
WRAP_EXEC_LIST(execlp, execvp, false)
