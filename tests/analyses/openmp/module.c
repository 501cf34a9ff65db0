/* A library with a runtime of its own. Its answer is wrong if any call reaches another runtime. */
#include <omp.h>

#include "tests/analyses/openmp/clocked.h"

static int arrived, answer;
static omp_lock_t lock;

/* It, its body and its task end in a jump to the runtime, which leaves no return address in this library. */
__attribute__((noinline)) static void open_region(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp critical
        arrived += toil(0.01) > 0;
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
