/* Calls libgomp as the code of GCC 4.2 to 4.8 does. */
#include <stdbool.h>

#include "tests/analyses/openmp/clocked.h"

void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_loop_dynamic_start(void (*body)(void *), void *data, unsigned threads, long start,
                                      long end, long step, long chunk);
bool GOMP_loop_dynamic_next(long *start, long *end);
void GOMP_loop_end_nowait(void);
void GOMP_parallel_end(void);

/* OpenMP 2.5's nested lock was half the size of today's. */
struct old_lock {
    int words[2];
};
void old_init(struct old_lock *lock);
void old_set(struct old_lock *lock);
void old_unset(struct old_lock *lock);
__asm__(".symver old_init, omp_init_nest_lock@OMP_1.0\n.symver old_set, omp_set_nest_lock@OMP_1.0\n"
        ".symver old_unset, omp_unset_nest_lock@OMP_1.0");

__attribute__((noinline)) static void plain_body(void *)
{
    toil(0.05);
    STAY;
}

__attribute__((noinline)) static void loop_body(void *sum)
{
    for (long start, end; GOMP_loop_dynamic_next(&start, &end);)
        __atomic_fetch_add((long *)sum, start * end, __ATOMIC_RELAXED);
    GOMP_loop_end_nowait();
}

int main(void)
{
    GOMP_parallel_start(plain_body, nullptr, 2);
    plain_body(nullptr);
    GOMP_parallel_end();

    long sum = 0;
    GOMP_parallel_loop_dynamic_start(loop_body, &sum, 2, 3, 100, 2, 4);
    loop_body(&sum);
    GOMP_parallel_end();

    struct old_lock locks[2] = {};
    old_init(locks);
    old_set(locks);
    printf("%ld, beyond the lock %d %d\n", sum, locks[1].words[0], locks[1].words[1]);
    old_unset(locks);
}
