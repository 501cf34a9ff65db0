/* A C library that loads a plugin before any constructor of rankprof's has run. */
#include <dlfcn.h>
#include <stdlib.h>

__attribute__((constructor)) static void load_plugin(void)
{
    if (!dlopen("./other.so", RTLD_NOW | RTLD_LOCAL))
        abort();
}
