#include "collector/io/wrapper.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>

/* A program that asks whether its C library has a newer function finds our wrapper. */
static long missing(void)
{
    errno = ENOSYS;
    return -1;
}

static void *find_elsewhere(const char *name)
{
    /* Some releases keep __xstat and its kin for old programs only, where dlsym does not look. */
    static const char *const versions[] = {"GLIBC_2.2.5", "GLIBC_2.4", "GLIBC_2.17"};
    void *function = nullptr;
    for (size_t i = 0; !function && i < ARRAY_SIZE(versions); i++)
        function = dlvsym(RTLD_NEXT, name, versions[i]);
    /* Before glibc 2.34 aio is in a library of its own, which an MPI loads out of our sight. */
    void *library = function ? nullptr : dlopen(LIBRT_SO, RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        function = dlsym(library, name);
    if (!function)
        dlerror();
    return function;
}

void *wrapper_find(struct next *record)
{
    int saved_errno = errno;
    void *function = next_find(record) ?: find_elsewhere(record->name) ?: (void *)missing;
    STORE(&record->function, function);
    errno = saved_errno;
    return function;
}
