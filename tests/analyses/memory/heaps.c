/* heaps CASE: allocates in a known way. Each function that allocates is a row of the memory view. */
#include <errno.h>
#include <fenv.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MB ((size_t)1'000'000)
#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), exit(1)))

/* Defines a function that keeps its own frame. */
#define SITE(name, call)                                                                                     \
    __attribute__((noinline)) static void *name([[maybe_unused]] void *old, [[maybe_unused]] size_t size)    \
    {                                                                                                        \
        void *volatile block = call;                                                                         \
        return block;                                                                                        \
    }

SITE(by_malloc, malloc(size))
SITE(by_calloc, calloc(size / 8, 8))
SITE(by_realloc, realloc(old, size))
SITE(by_reallocarray, reallocarray(old, size / 8, 8))
SITE(by_aligned_alloc, aligned_alloc(64, size))
SITE(by_memalign, memalign(64, size))
SITE(by_posix_memalign, posix_memalign(&old, 64, size) ? nullptr : old)
SITE(by_valloc, valloc(size))
SITE(by_pvalloc, pvalloc(size))
SITE(by_strdup, strdup(old))
SITE(first, malloc(size))
SITE(second, malloc(size))
SITE(third, malloc(size))
SITE(fourth, malloc(size))

static volatile size_t too_much = SIZE_MAX / 2;

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *touched(void *block, size_t size)
{
    memset(block, 1, size);
    __asm__ volatile("" : : "r"(block) : "memory");
    return block;
}

/* Each allocates 3 MB and keeps 1 MB. */
static void family(void)
{
    void *(*const sites[])(void *, size_t) = {by_malloc,         by_calloc,        by_realloc,
                                              by_reallocarray,   by_aligned_alloc, by_memalign,
                                              by_posix_memalign, by_valloc};
    for (size_t i = 0; i < sizeof sites / sizeof *sites; i++) {
        void *block = sites[i](nullptr, 2 * MB);
        CHECK(block);
        errno = EDOM;
        free(block);
        CHECK(sites[i](nullptr, MB) && errno == EDOM);
        CHECK(!sites[i](nullptr, too_much));
    }
}

void free_sized(void *block, size_t size) __attribute__((weak));

static void libc_only(void)
{
    void *block = by_pvalloc(nullptr, MB);
    CHECK(mallinfo2().hblks == 1);
    if (free_sized)
        free_sized(block, MB);
    else
        free(block);
    CHECK(mallinfo2().hblks == 0);
    static char text[MB];
    by_strdup(memset(text, 'x', sizeof text - 1), 0);
}

static void resizing(void)
{
    void *block = first(nullptr, 100'000), *fence = second(nullptr, 100'000);
    uintptr_t was = (uintptr_t)block;
    CHECK((uintptr_t)(block = by_realloc(block, 90'000)) == was);
    CHECK((uintptr_t)(block = by_reallocarray(block, 8 * MB)) != was);
    CHECK(!by_realloc(block, too_much) && !reallocarray(block, too_much + 1, 2));
    CHECK(!by_realloc(fence, 0));
    CHECK(!by_realloc(block = third(nullptr, MB), too_much));
    free(block);
}

/* The peak is of first and third together. */
static void peaks(void)
{
    void *kept = first(nullptr, 10 * MB);
    free(second(nullptr, 20 * MB));
    void *block = third(nullptr, 30 * MB);
    free(kept);
    fourth(nullptr, 5 * MB);
    free(block);
    free(second(nullptr, 20 * MB));
}

static void killed_at_the_peak(void)
{
    peaks();
    touched(second(nullptr, 50 * MB), 50 * MB);
    raise(SIGKILL);
}

/* A round is as long as the mean gap between samples, which a fixed stride would keep step with. */
static void periodic(void)
{
    for (int round = 0; round < 200'000; round++) {
        free(first(nullptr, 24'576));
        for (int i = 0; i < 4; i++)
            free(second(nullptr, 1024));
        free(third(nullptr, 4096));
    }
}

static void small_blocks(void)
{
    size_t sum = 0;
    uint64_t state = 1;
    feclearexcept(FE_ALL_EXCEPT);
    for (int i = 0; i < 100'000; i++) {
        state = state * 6364136223846793005U + 1;
        size_t size = 1 + (state >> 33) % 40'000;
        free(first(nullptr, size));
        sum += size;
    }
    CHECK(!fetestexcept(FE_ALL_EXCEPT));
    for (int i = 0; i < 500'000; i++) {
        void *block = second(nullptr, 400);
        if (i % 2)
            free(block);
    }
    printf("%zu\n", sum);
}

/* Too little for one process's samples to say much, so that only an unbiased mean comes out right. */
static void many_short_processes(void)
{
    for (int i = 0; i < 400; i++) {
        if (fork() == 0) {
            for (int block = 0; block < 100; block++)
                first(nullptr, 100);
            _exit(0);
        }
        wait(nullptr);
    }
}

static void *exchange_blocks(void *)
{
    static void *places[64];
    for (int i = 0; i < 100'000; i++)
        free(__atomic_exchange_n(&places[i % 64], i < 99'900 ? first(nullptr, 40'000) : nullptr,
                                 __ATOMIC_ACQ_REL));
    return second(nullptr, MB);
}

static void threads(void)
{
    pthread_t ids[4];
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&ids[i], nullptr, exchange_blocks, nullptr) == 0);
    for (int i = 0; i < 4; i++) {
        void *block;
        pthread_join(ids[i], &block);
        if (i)
            free(block);
    }
}

static void after_exec(void)
{
    third(nullptr, 25 * MB);
}

/* The peak is of the parent's first and a child's second. The child of a raw clone is not measured. */
static void processes(void)
{
    void *inherited = first(nullptr, 10 * MB);
    for (int turn = 0; turn < 3; turn++) {
        if (fork() == 0) {
            free(inherited);
            second(nullptr, (30 - turn) * MB);
            if (turn == 1)
                execl("/proc/self/exe", "heaps", "after_exec", nullptr);
            if (turn == 2)
                raise(SIGKILL);
            exit(0);
        }
        wait(nullptr);
    }
    if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
        free(inherited);
        second(nullptr, 99 * MB);
        _exit(0);
    }
    wait(nullptr);
    fourth(nullptr, 29 * MB);
}

static void allocate_in_handler(int)
{
    free(second(nullptr, 1000));
}

/* No standard allows it, but glibc's cache of each size does. */
static void handlers(void)
{
    allocate_in_handler(0);
    signal(SIGALRM, allocate_in_handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, nullptr);
    for (int i = 0; i < 3'000'000; i++)
        free(first(nullptr, 900));
}

__attribute__((noinline)) static void branch(int depth)
{
    if (!depth) {
        first(nullptr, 40'000);
        return;
    }
    branch(depth - 1);
    __asm__ volatile("");
    branch(depth - 1);
    __asm__ volatile("");
}

static void many_paths(void)
{
    branch(12);
}

/* Prints when each phase's sleep began. */
static void phases(void)
{
    double start = seconds_on(CLOCK_MONOTONIC) - seconds_on(CLOCK_PROCESS_CPUTIME_ID);
    void *block = touched(first(nullptr, 60 * MB), 60 * MB);
    for (int phase = 0; phase < 3; phase++) {
        printf("%f ", seconds_on(CLOCK_MONOTONIC) - start);
        usleep(400'000);
        free(second(nullptr, 50'000));
        if (phase == 0)
            free(block);
        if (phase == 1)
            touched(mmap(nullptr, 150 * MB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 150 * MB);
    }
}

/* Only `third` leaks: the others are kept from the start, renewed in each step, and taken late. */
static void steps(size_t leak)
{
    first(nullptr, 100 * MB);
    void *renewed = nullptr;
    for (int step = 0; step < 50; step++) {
        free(renewed);
        renewed = second(nullptr, 50 * MB);
        for (size_t i = 0; i < leak / 1000; i++)
            third(nullptr, 1000);
        if (step >= 45)
            fourth(nullptr, 10 * MB);
        usleep(45'000);
    }
    raise(SIGKILL);
}

static void leaking(void)
{
    steps(MB);
}

static void holding(void)
{
    steps(0);
}

static void churning(void)
{
    while (seconds_on(CLOCK_PROCESS_CPUTIME_ID) < 0.3)
        for (int i = 0; i < 10'000; i++)
            free(first(nullptr, 2000));
}

static void computing(void)
{
    while (seconds_on(CLOCK_PROCESS_CPUTIME_ID) < 0.3) {
        free(first(nullptr, 100'000));
        for (volatile int i = 0; i < 100'000; i++) {
        }
    }
}

static _Atomic bool is_over;

static void *churn_until_over(void *)
{
    while (!is_over)
        free(first(nullptr, 100'000));
    return nullptr;
}

static void *hold_and_churn(void *)
{
    char *memory = mmap(nullptr, 50 * MB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    memset(memory, 1, 50 * MB);
    for (double end = seconds_on(CLOCK_MONOTONIC) + 0.4; seconds_on(CLOCK_MONOTONIC) < end;)
        free(first(nullptr, 100'000));
    raise(SIGKILL);
    return nullptr;
}

/* The first thread reuses the lowest free descriptor beside a worker, and then leaves the work to another. */
static void redirecting(void)
{
    pthread_t worker;
    int lowest = dup(STDERR_FILENO);
    CHECK(pthread_create(&worker, nullptr, churn_until_over, nullptr) == 0);
    for (double end = seconds_on(CLOCK_MONOTONIC) + 0.2; seconds_on(CLOCK_MONOTONIC) < end;)
        CHECK(close(lowest) == 0 && dup(STDERR_FILENO) == lowest);
    is_over = true;
    CHECK(pthread_join(worker, nullptr) == 0 &&
          pthread_create(&worker, nullptr, hold_and_churn, nullptr) == 0);
    pthread_join(worker, nullptr);
}

static void nothing(void)
{
}

int main(int argc, char **argv)
{
#define CASE(name)                                                                                           \
    if (argc > 1 && strcmp(argv[1], #name) == 0)                                                             \
        return name(), 0;
    CASE(family)
    CASE(libc_only)
    CASE(resizing)
    CASE(peaks)
    CASE(killed_at_the_peak)
    CASE(periodic)
    CASE(small_blocks)
    CASE(many_short_processes)
    CASE(threads)
    CASE(processes)
    CASE(after_exec)
    CASE(handlers)
    CASE(many_paths)
    CASE(phases)
    CASE(leaking)
    CASE(holding)
    CASE(churning)
    CASE(computing)
    CASE(redirecting)
    CASE(nothing)
    return 2;
}
