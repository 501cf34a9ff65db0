/* regions CASE: OpenMP with known imbalance, waiting and serial time, which it prints as it measured them. */
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "include/rankprof.h"
#include "tests/analyses/openmp/clocked.h"

#define CASE __attribute__((noinline)) static void
#define ROUNDS 5

static double elapsed, work, imbalance, lock_wait;

static void add_phase(const double took[2])
{
    work += took[0] + took[1];
    imbalance += fabs(took[0] - took[1]);
}

CASE uneven(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        double took[2], start = now();
#pragma omp parallel num_threads(2) /* uneven's */
        took[omp_get_thread_num()] = toil(omp_get_thread_num() ? 0.04 : 0.004);
        elapsed += now() - start;
        add_phase(took);
    }
}

/* Each thread has the same work in all, and is the slow one in turn. */
CASE in_turn(void)
{
    double took[4][2], start = now();
#pragma omp parallel num_threads(2)
    for (int phase = 0; phase < 4; phase++) {
        took[phase][omp_get_thread_num()] = toil(phase % 2 == omp_get_thread_num() ? 0.03 : 0.002);
#pragma omp barrier
    }
    elapsed = now() - start;
    for (int phase = 0; phase < 4; phase++)
        add_phase(took[phase]);
}

/* However busy the machine is, this thread has more to do. */
CASE dozing(void)
{
#pragma omp parallel num_threads(2) /* dozing's */
    if (omp_get_thread_num())
        usleep(250000);
    STAY;
}

CASE pausing(void)
{
    double start = now(), paused = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) {
        usleep(20000);
        rankprof_pause();
        paused = now();
        usleep(100000);
        paused = now() - paused;
        rankprof_resume();
    }
    elapsed = now() - start - paused;
}

CASE even(void)
{
    double start = now();
#pragma omp parallel for num_threads(2) schedule(dynamic) reduction(+ : work)
    for (int i = 0; i < 60; i++)
        work += toil(0.003);
    elapsed = now() - start;
}

CASE alone(void)
{
    tell("serial", toil(0.16));
    STAY;
}

CASE serial(void)
{
    for (int round = 0; round < 2; round++) {
        double start = now();
#pragma omp parallel num_threads(2)
        toil(0.01);
        elapsed += now() - start;
        if (!round)
            alone();
    }
}

CASE task_work(void)
{
    double took = toil(0.01);
#pragma omp atomic
    work += took;
}

/* The tasks run in the region's last barrier, in another, and in taskwait. */
CASE tasks(void)
{
    double start = now();
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 6 && omp_get_thread_num() == 0; i++) {
#pragma omp task
            task_work();
        }
        if (round == 0) {
#pragma omp barrier
        }
        if (round == 1) {
#pragma omp taskwait
        }
    }
    elapsed = now() - start;
}

CASE inner(void)
{
#pragma omp parallel num_threads(2) reduction(+ : work)
    work += toil(0.04);
    STAY;
}

CASE nested(void)
{
    omp_set_max_active_levels(2);
    double start = now();
#pragma omp parallel num_threads(2)
    {
        inner();
        STAY;
    }
    elapsed = now() - start;
}

CASE descend(int depth)
{
#pragma omp parallel num_threads(1)
    if (depth)
        descend(depth - 1);
    else
        toil(0.02);
}

CASE recursive(void)
{
    double start = now();
    descend(4);
    elapsed = now() - start;
}

static void *open_one(void *unused)
{
#pragma omp parallel num_threads(1)
    usleep(100000);
    return unused;
}

/* Two threads of the program's own have regions open at once. */
CASE abreast(void)
{
    pthread_t other;
    double start = now();
    pthread_create(&other, NULL, open_one, NULL);
    open_one(NULL);
    pthread_join(other, NULL);
    elapsed = now() - start;
}

/* The child goes on through the rest of its parent's region. */
CASE forks(void)
{
    double start = now();
    pid_t child = 0;
#pragma omp parallel num_threads(1)
    {
        child = fork();
        toil(0.03);
    }
    elapsed = now() - start;
    if (!child)
        _exit(0);
    waitpid(child, NULL, 0);
}

CASE critical(void)
{
    double start = now();
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 10; round++) {
#pragma omp barrier
        double asked = now();
#pragma omp critical /* critical's */
        {
            lock_wait += now() - asked;
            work += toil(0.005);
        }
    }
    elapsed = now() - start;
}

CASE locked(void)
{
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 8; round++) {
#pragma omp barrier
        double asked = now();
        if (round % 2)
            omp_set_lock(&lock);
        for (int depth = 0; depth < 2 && round % 2 == 0; depth++)
            omp_set_nest_lock(&nest);
        lock_wait += now() - asked;
        work += toil(0.008);
        if (round % 2)
            omp_unset_lock(&lock);
        for (int depth = 0; depth < 2 && round % 2 == 0; depth++)
            omp_unset_nest_lock(&nest);
    }
}

CASE tiny(void)
{
    int instances = 0;
    for (; instances < 2000 || seconds_on(CLOCK_PROCESS_CPUTIME_ID) < 0.25; instances++) {
#pragma omp parallel num_threads(2)
        STAY;
    }
    tell("instances", instances);
}

/* One thread sleeps at the end of a region that never ends. */
CASE killed(void)
{
    double start = now();
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) {
        tell("work", toil(0.2));
        tell("elapsed", now() - start);
        fflush(stdout);
        raise(SIGKILL);
    }
}

/* One thread spins at the end of a region in which the other hangs. */
CASE hung(void)
{
    double start = now();
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        while (seconds_on(CLOCK_PROCESS_CPUTIME_ID) < 0.2)
            usleep(50000);
        tell("elapsed", now() - start);
        fflush(stdout);
        raise(SIGKILL);
    }
}

int main(int argc, char **argv)
{
#define TRY(name)                                                                                            \
    if (argc == 2 && strcmp(argv[1], #name) == 0)                                                            \
    name()
    /* The runtime starts in its first call. */
    omp_get_num_procs();
    TRY(uneven);
    TRY(in_turn);
    TRY(dozing);
    TRY(pausing);
    TRY(even);
    TRY(serial);
    TRY(tasks);
    TRY(nested);
    TRY(recursive);
    TRY(abreast);
    TRY(forks);
    TRY(critical);
    TRY(locked);
    TRY(tiny);
    TRY(killed);
    TRY(hung);
    tell("elapsed", elapsed);
    tell("work", work);
    tell("imbalance", imbalance);
    tell("lock_wait", lock_wait);
}
