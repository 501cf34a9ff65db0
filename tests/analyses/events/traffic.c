/* traffic CASE [NUMBER]: causes known page faults and stores. Link it without PIE, so that breakpoints can be
 * set on `watched`. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "include/rankprof.h"

#define NAMED __attribute__((noinline))
#define CHUNK 500

volatile long watched[8];

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static NAMED void spin(double seconds)
{
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        for (volatile int i = 0; i < 50000; i++)
            ;
}

static inline __attribute__((always_inline)) void fault(long pages)
{
    size_t page = (size_t)getpagesize();
    char *memory = mmap(nullptr, CHUNK * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, CHUNK * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; i++) {
        ((volatile char *)memory)[i % CHUNK * page] = 1;
        if (i % CHUNK == CHUNK - 1)
            madvise(memory, CHUNK * page, MADV_DONTNEED);
    }
    munmap(memory, CHUNK * page);
}

static NAMED void fault_often(long pages)
{
    fault(3 * pages);
}

static NAMED void fault_seldom(long pages)
{
    fault(pages);
}

static NAMED void store_often(long times)
{
    for (long i = 0; i < 3 * times; i++)
        watched[0] = i;
}

static NAMED void store_seldom(long times)
{
    for (long i = 0; i < times; i++)
        watched[0] = watched[1] = i;
}

static void work(long number)
{
    fault_often(number);
    fault_seldom(number);
    store_often(number / 10);
    store_seldom(number / 10);
}

static void *store_in_thread(void *times)
{
    store_seldom((long)times);
    return nullptr;
}

/* The child takes the place of the thread, which has ended. */
static void family(long number)
{
    pthread_t thread;
    pthread_create(&thread, nullptr, store_in_thread, (void *)(2 * number));
    pthread_join(thread, nullptr);
    if (fork() == 0) {
        store_seldom(4 * number);
        exit(0);
    }
    wait(nullptr);
    store_seldom(number);
}

static void killed(long number)
{
    work(number);
    spin(0.15);
    raise(SIGKILL);
}

/* Past every wrapper. */
static void sleeps(long rounds)
{
    for (long i = 0; i < rounds; i++) {
        fault_seldom(3);
        watched[0] = i;
        if (syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 20000}, nullptr) < 0)
            printf("%s\n", strerror(errno));
    }
}

static volatile sig_atomic_t urgent_signals;

static void count_signal(int)
{
    urgent_signals++;
}

static void takes_sigurg(long number)
{
    fault_seldom(number);
    signal(SIGURG, count_signal);
    fault_often(number);
    printf("%d signals\n", urgent_signals);
}

static void blocks_signals(long number)
{
    unsigned long all = ~0UL, before;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
    store_often(number);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof all);
    store_seldom(number);
}

static NAMED void read_zeros(double seconds)
{
    static char buffer[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        (void)!read(fd, buffer, sizeof buffer);
}

/* Prints the CPU seconds of each phase. */
static void phases(long milliseconds)
{
    double start = cpu_seconds();
    read_zeros((double)milliseconds / 1000);
    double read = cpu_seconds();
    fault_often(100 * milliseconds);
    double faulted = cpu_seconds();
    spin((double)milliseconds / 1000);
    printf("%f %f %f\n", read - start, faulted - read, cpu_seconds() - faulted);
}

static void churns(long milliseconds)
{
    while (cpu_seconds() < (double)milliseconds / 1000)
        fault_often(CHUNK);
}

static void spins(long milliseconds)
{
    spin((double)milliseconds / 1000);
}

/* One pause is too short for a sample of CPU time, and the other is not. */
static void pauses(long number)
{
    for (int round = 0; round < 2; round++) {
        store_seldom(number);
        rankprof_pause();
        store_often(number);
        fault_often(number);
        spin(0.15 * round);
        rankprof_resume();
    }
    store_seldom(number);
}

/* Rank 1 does twice the work of rank 0. */
static void uneven(long number)
{
    work(number * (1 + strtol(getenv("OMPI_COMM_WORLD_RANK") ?: "0", nullptr, 10)));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(long);
    } cases[] = {{"work", work},     {"family", family}, {"killed", killed},
                 {"sleeps", sleeps}, {"phases", phases}, {"takes_sigurg", takes_sigurg},
                 {"churns", churns}, {"spins", spins},   {"blocks_signals", blocks_signals},
                 {"uneven", uneven}, {"pauses", pauses}};
    for (size_t i = 0; argc == 3 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run(strtol(argv[2], nullptr, 10));
            return 0;
        }
    return 2;
}
