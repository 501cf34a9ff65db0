/* A library with a runtime of its own. Its answer is wrong if any call reaches another runtime. */
#include <omp.h>

#include "tests/analyses/openmp/clocked.h"

static int arrived, answer;
static omp_lock_t lock;

/* Each of these ends in a jump to the runtime, and leaves no return address in this library. */
__attribute__((noinline)) static void open_region(void)
{
#pragma omp parallel num_threads(2)
    {
        toil(0.02 * omp_get_thread_num());
#pragma omp critical
        arrived++;
#pragma omp barrier
        omp_set_lock(&lock);
        answer += 100 * arrived + 10 * omp_get_num_threads() + omp_get_thread_num();
        omp_unset_lock(&lock);
#pragma omp task
        {
#pragma omp atomic
            arrived += 0;
#pragma omp taskwait
        }
#pragma omp barrier
    }
}

int run(void);
int run(void)
{
    arrived = answer = 0;
    omp_init_lock(&lock);
    open_region();
    return answer;
}
