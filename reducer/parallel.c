#include "reducer/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/param.h>

struct loop {
    size_t count;
    atomic_size_t next;
    void (*work)(void *argument, size_t index);
    void *argument;
};

static void *run_loop(void *argument)
{
    struct loop *loop = argument;
    for (size_t index; (index = loop->next++) < loop->count;)
        loop->work(loop->argument, index);
    return nullptr;
}

void parallel_for(size_t count, int most_threads, void (*work)(void *argument, size_t index), void *argument)
{
    struct loop loop = {count, 0, work, argument};
    pthread_t threads[PARALLEL_LIMIT];
    cpu_set_t cpus;
    size_t wanted = MIN(count, (size_t)MIN(most_threads, PARALLEL_LIMIT)), started = 0;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0)
        wanted = MIN(wanted, (size_t)CPU_COUNT(&cpus));
    while (started + 1 < wanted && pthread_create(&threads[started], nullptr, run_loop, &loop) == 0)
        started++;
    run_loop(&loop);
    while (started)
        pthread_join(threads[--started], nullptr);
}
