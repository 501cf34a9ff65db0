/* Counts page faults with PAPI, and prints how many it saw for 1,000 pages. */
#include <papi.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGES 1000

int main(void)
{
    int set = PAPI_NULL;
    long long faults;
    size_t page = (size_t)getpagesize();
    volatile char *memory = mmap(nullptr, PAGES * page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK || PAPI_start(set) != PAPI_OK)
        return 1;
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
    if (PAPI_stop(set, &faults) != PAPI_OK)
        return 1;
    printf("%lld\n", faults);
    return 0;
}
