#include "collector/next.h"

#include <dlfcn.h>

/* The linker gathers every use of NEXT between these. */
extern struct next __start_rankprof_next[] __attribute__((weak, visibility("hidden")));
extern struct next __stop_rankprof_next[] __attribute__((weak, visibility("hidden")));

void *next_find(struct next *next)
{
    void *function = dlsym(RTLD_NEXT, next->name);
    STORE(&next->function, function);
    return function;
}

void next_find_all(void *(*find_original)(const char *name))
{
    for (struct next *next = __start_rankprof_next; next < __stop_rankprof_next; next++) {
        if (!LOAD(&next->function) && !next_find(next))
            dlerror(); /* an older libc lacks it, and so no program calls it */
        else if (find_original)
            next->original = find_original(next->name);
    }
}
