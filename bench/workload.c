/* Workloads for the collector's benchmarks. Each prints its figures on one line.
 *
 *   deep DEPTH SECONDS   spins that many frames down; prints the interruptions' median, mean and count
 *   wide DEPTH SECONDS   the same, at the end of ever new random paths through 512 functions
 *                        (set EVERY_INTERRUPTION for a tool that sends no signal)
 *   threads COUNT        prints the resident kilobytes with that many busy threads alive
 *   create|fork|dlopen COUNT   prints the microseconds that each takes
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/util.h"
#include "tests/collector/burn.h"

/* Shorter pauses are cache misses, and longer ones other processes' turns. Microseconds. */
#define SHORTEST_INTERRUPTION 2.5
#define LONGEST_INTERRUPTION 400

static float pauses[1 << 20];
static size_t pause_count;

static double microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* Most interruptions of a virtual machine are the host's. A sample's is told by the signal's frame, which
 * lands on the alternate stack or below the current one. */
#define WATCHED_WORDS 384
static stack_t alternate;
static bool signals_only;

__attribute__((always_inline)) static inline bool was_overwritten(volatile uint64_t *words)
{
    bool overwritten = false;
    for (size_t i = 0; i < WATCHED_WORDS; i += 16) {
        overwritten |= words[i] != UINT64_MAX - i;
        words[i] = UINT64_MAX - i;
    }
    return overwritten;
}

__attribute__((noinline)) static void spin(double duration)
{
    uintptr_t top = alternate.ss_size ? (uintptr_t)alternate.ss_sp + alternate.ss_size
                                      : (uintptr_t)__builtin_frame_address(0) - 512;
    volatile uint64_t *watched = (uint64_t *)top - WATCHED_WORDS;
    was_overwritten(watched);
    for (double last = microseconds(), end = last + duration; last < end;) {
        double now = microseconds(), pause = now - last;
        if (pause > SHORTEST_INTERRUPTION &&
            (signals_only ? was_overwritten(watched) : pause < LONGEST_INTERRUPTION) &&
            pause_count < ARRAY_SIZE(pauses))
            pauses[pause_count++] = (float)pause;
        last = now;
    }
}

static int ascending(const void *left, const void *right)
{
    return (*(const float *)left > *(const float *)right) - (*(const float *)left < *(const float *)right);
}

static void print_pauses(void)
{
    double sum = 0;
    for (size_t i = 0; i < pause_count; i++)
        sum += pauses[i];
    qsort(pauses, pause_count, sizeof *pauses, ascending);
    printf("%f %f %zu\n", pauses[pause_count / 2], sum / (double)pause_count, pause_count);
}

/* Functions that call one another through a table, each with a frame size of its own. */
#define TIMES_8(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define TIMES_32(X, a, b, c, d) TIMES_8(X, a) TIMES_8(X, b) TIMES_8(X, c) TIMES_8(X, d)
#define TIMES_64(X, n) TIMES_32(X, n##0, n##1, n##2, n##3) TIMES_32(X, n##4, n##5, n##6, n##7)
#define TIMES_256(X, a, b, c, d) TIMES_64(X, a) TIMES_64(X, b) TIMES_64(X, c) TIMES_64(X, d)
#define TIMES_512(X) TIMES_256(X, 00, 01, 02, 03) TIMES_256(X, 04, 05, 06, 07)

static void (*const links[512])(long depth, double duration);
static long random_depth; /* the innermost frames, whose functions are drawn at random */
static unsigned seed;

__attribute__((noinline)) static void go_deeper(long depth, double duration)
{
    if (depth <= 0)
        spin(duration);
    else
        links[(depth <= random_depth ? rand_r(&seed) : depth) % ARRAY_SIZE(links)](depth, duration);
}

#define LINK(n)                                                                                              \
    DISTINCT static void link_##n(long depth, double duration)                                               \
    {                                                                                                        \
        volatile long frame[(n) % 16 + 1];                                                                   \
        frame[0] = depth - 1;                                                                                \
        go_deeper(frame[0], duration);                                                                       \
        __asm__ volatile("" ::"r"(n) : "memory");                                                            \
    }
#define LINK_NAME(n) link_##n,

TIMES_512(LINK)
static void (*const links[])(long, double) = {TIMES_512(LINK_NAME)};

/* Besides the links a path has _start, two of libc's, main, spin and clock_gettime's two. */
#define OTHER_FRAMES 7

static pthread_barrier_t all_busy;

static void *work_and_wait(void *stays)
{
    BURN(15);
    pthread_barrier_wait(&all_busy);
    while (stays)
        pause();
    return nullptr;
}

static void print_memory_with_threads(long count)
{
    pthread_t thread;
    pthread_barrier_init(&all_busy, nullptr, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        pthread_create(&thread, nullptr, work_and_wait, &all_busy);
    work_and_wait(nullptr);
    char line[256];
    FILE *memory = fopen("/proc/self/smaps_rollup", "r");
    while (memory && fgets(line, sizeof line, memory))
        if (strncmp(line, "Rss:", 4) == 0)
            printf("%ld\n", strtol(line + 4, nullptr, 10));
    if (memory)
        fclose(memory);
}

static void *nothing(void *unused)
{
    return unused;
}

static void repeat(const char *action, long count)
{
    double start = microseconds();
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        if (strcmp(action, "create") == 0 && pthread_create(&thread, nullptr, nothing, nullptr) == 0)
            pthread_join(thread, nullptr);
        else if (strcmp(action, "dlopen") == 0)
            dlclose(dlopen("libresolv.so.2", RTLD_NOW));
        else if (fork() == 0)
            _exit(0);
        else
            wait(nullptr);
    }
    printf("%f\n", (microseconds() - start) / (double)count);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    long count = strtol(argv[2], nullptr, 10);
    if (argc > 3) {
        random_depth = strcmp(argv[1], "wide") == 0 ? 4 : 0;
        signals_only = !getenv("EVERY_INTERRUPTION");
        syscall(SYS_sigaltstack, nullptr, &alternate);
        double duration = strtod(argv[3], nullptr) * 1e6;
        for (double end = microseconds() + duration; microseconds() < end;)
            go_deeper(count - OTHER_FRAMES, random_depth ? 50 : duration);
        print_pauses();
    } else if (strcmp(argv[1], "threads") == 0) {
        print_memory_with_threads(count);
    } else {
        repeat(argv[1], count);
    }
    return 0;
}
