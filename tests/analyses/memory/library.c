/* Its constructor runs before the collector's. It allocates 7 MB there, and frees 2 MB and later 4 MB. */
#include <dlfcn.h>
#include <stdlib.h>

static void *volatile block, *volatile kept;

__attribute__((constructor)) static void fill_tables(void)
{
    free(block = malloc(2'000'000));
    kept = malloc(1'000'000);
    block = malloc(4'000'000);
    if (getenv("EARLY_PLUGIN") && !dlopen(getenv("EARLY_PLUGIN"), RTLD_NOW))
        abort();
}

__attribute__((destructor)) static void drop_tables(void)
{
    free(block);
}
