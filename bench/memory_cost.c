/* The thread CPU time of a malloc and free pair, to be run with and without the memory analysis. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS 9
#define PAIRS 1'000'000
#define THREADS 4
#define LIVE_BLOCKS 4'000'000

struct trial {
    size_t size;
    void **live; /* if any, each pair replaces the next of these */
    double best;
};

static double thread_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void *allocate(size_t size)
{
    void *volatile block = malloc(size);
    if (!block)
        abort();
    return block;
}

static void *run(void *argument)
{
    struct trial *trial = argument;
    for (size_t round = 0, next = 0; round < ROUNDS; round++) {
        double start = thread_time();
        for (int i = 0; i < PAIRS && !trial->live; i++)
            free(allocate(trial->size));
        for (int i = 0; i < PAIRS && trial->live; i++, next = (next + 1) % LIVE_BLOCKS) {
            free(trial->live[next]);
            trial->live[next] = allocate(trial->size);
        }
        double each = (thread_time() - start) / PAIRS;
        trial->best = round == 0 || each < trial->best ? each : trial->best;
    }
    return nullptr;
}

static void report(const char *label, struct trial trial)
{
    run(&trial);
    printf("%s %.1f\n", label, trial.best);
}

static void report_threads(void)
{
    pthread_t threads[THREADS];
    struct trial trials[THREADS];
    double sum = 0;
    for (int i = 0; i < THREADS; i++) {
        trials[i] = (struct trial){.size = 64};
        if (pthread_create(&threads[i], nullptr, run, &trials[i]))
            abort();
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], nullptr);
        sum += trials[i].best;
    }
    printf("pair_in_threads %.1f\n", sum / THREADS);
}

int main(void)
{
    report("pair", (struct trial){.size = 64});
    report("pair_of_1_KiB", (struct trial){.size = 1024});
    report("pair_of_64_KiB", (struct trial){.size = 64 << 10});
    void **live = allocate(LIVE_BLOCKS * sizeof *live);
    for (size_t i = 0; i < LIVE_BLOCKS; i++)
        live[i] = allocate(64);
    report("pair_among_live_blocks", (struct trial){.size = 64, .live = live});
    report_threads();
    return 0;
}
