/* Another tool, which counts the calls of omp_set_lock. */
#include <dlfcn.h>
#include <stdio.h>

static int sets;

void omp_set_lock(void *lock);
void omp_set_lock(void *lock)
{
    ((void (*)(void *))dlsym(RTLD_NEXT, "omp_set_lock"))(lock);
    sets++;
}

__attribute__((destructor)) static void tell(void)
{
    printf("sets=%d\n", sets);
}
