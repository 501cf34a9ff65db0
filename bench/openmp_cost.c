/* The CPU time of the first thread for OpenMP's cheapest operations, and for locks that are free. Build with
 * -fopenmp; OMP_NUM_THREADS sets the size of the teams. */
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#define ROUNDS 25
#define NOTHING __asm__ volatile("" ::: "memory")

static void regions(int count)
{
    for (int i = 0; i < count; i++) {
#pragma omp parallel
        NOTHING;
    }
}

static void barriers(int count)
{
#pragma omp parallel
    for (int i = 0; i < count; i++) {
#pragma omp barrier
    }
}

static void tasks(int count)
{
#pragma omp parallel num_threads(1)
    for (int i = 0; i < count; i++) {
#pragma omp task
        NOTHING;
#pragma omp taskwait
    }
}

static void critical_sections(int count)
{
    for (int i = 0; i < count; i++) {
#pragma omp critical
        NOTHING;
    }
}

static void omp_locks(int count)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    for (int i = 0; i < count; i++) {
        omp_set_lock(&lock);
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

static void mutexes(int count)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < count; i++) {
        pthread_mutex_lock(&mutex);
        pthread_mutex_unlock(&mutex);
    }
}

static double cpu_nanoseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void measure(const char *label, void (*repeat)(int), int count)
{
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_nanoseconds();
        repeat(count);
        double each = (cpu_nanoseconds() - start) / count;
        best = each < best ? each : best;
    }
    printf("%s %.1f\n", label, best);
}

int main(void)
{
    measure("empty_region", regions, 500);
    measure("barrier", barriers, 1000);
    measure("task_and_taskwait", tasks, 5000);
    measure("free_critical", critical_sections, 20000);
    measure("free_omp_lock", omp_locks, 20000);
    measure("free_mutex", mutexes, 20000);
}
