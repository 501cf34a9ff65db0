/* MPI_Pcontrol in all its bindings: level 0 pauses and 1 resumes. The standard leaves other levels, and any
 * further arguments, to the tool, so every call is passed on whole to the next tool or the library. */
#include <dlfcn.h>
#include <errno.h>

#include "collector/sys.h"
#include "collector/turns.h"

/* As many words as any processor passes in registers. In C the first is the level, in Fortran its address. */
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h
typedef int control(long, ...);

static void obey(int level)
{
    if (level == 0)
        turns_pause();
    else if (level == 1)
        turns_resume();
}

/* Keeps the library that holds it loaded, so that the address stays good. */
static void *open_holder(const void *address)
{
    Dl_info holder;
    return dladdr(address, &holder) ? dlopen(holder.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

/* An MPI that came in with a plugin, as under Python, is among that plugin's libraries and nowhere else. */
static control *find_next(const char *name, const void *caller)
{
    int saved_errno = errno;
    void *function = dlsym(RTLD_NEXT, name), *plugin = function ? nullptr : open_holder(caller);
    if (plugin) {
        function = dlsym(plugin, name);
        dlclose(plugin);
    }
    /* One that the program's global scope gives is ours, or ahead of ours and has had the call. */
    if (plugin && function == dlsym(RTLD_DEFAULT, name))
        function = nullptr;
    if (function)
        open_holder(function);
    dlerror();
    errno = saved_errno;
    return (control *)function;
}

/* No lookup is made as the process starts: few programs call these. With no next one, 0 is MPI_SUCCESS. */
#define WRAP(name, level)                                                                                    \
    int name(PARAMETERS);                                                                                    \
    EXPORTED int name(PARAMETERS)                                                                            \
    {                                                                                                        \
        static control *known;                                                                               \
        obey(level);                                                                                         \
        control *next = LOAD(&known) ?: find_next(#name, __builtin_return_address(0));                       \
        if (!next)                                                                                           \
            return 0;                                                                                        \
        STORE(&known, next);                                                                                 \
        return next(a, b, c, d, e, f, g, h);                                                                 \
    }

WRAP(MPI_Pcontrol, (int)a)
WRAP(MPI_PCONTROL, *(int *)a)
WRAP(mpi_pcontrol, *(int *)a)
WRAP(mpi_pcontrol_, *(int *)a)
WRAP(mpi_pcontrol__, *(int *)a)
WRAP(mpi_pcontrol_f08_, *(int *)a)
