/* Writes a byte at the end of each of many seeded walks through frames of every kind, and prints how often it
 * took each walk, as "root;frame;frame COUNT". There are more walks than a thread remembers. */
#include <alloca.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>
#include <unistd.h>

#define KINDS 5
#define DEPTH 5
#define WALKS 3125 /* KINDS to the power of DEPTH */
#define FRAME __attribute__((noinline)) static void
/* After a call, this keeps it from becoming a jump, and functions from being merged. */
#define KEEP(value) __asm__ volatile("" ::"r"(value), "i"(__LINE__) : "memory")

typedef void frame(unsigned walk, int depth);
static frame *const frames[KINDS];
static const char *const names[KINDS] = {"plain", "twin", "dynamic", "realigned", "large"};
static int file;
static unsigned seed = 1;

__attribute__((always_inline)) static inline void go_on(unsigned walk, int depth)
{
    if (depth)
        frames[walk % KINDS](walk / KINDS, depth - 1);
    else if (write(file, "x", 1) != 1)
        abort();
}

FRAME plain(unsigned walk, int depth)
{
    go_on(walk, depth);
    KEEP(1);
}

/* The same size, so that only return addresses tell the two apart. */
FRAME twin(unsigned walk, int depth)
{
    go_on(walk, depth);
    KEEP(2);
}

/* Its sizes make different walks end at one place on the stack, above words left by the last. */
FRAME dynamic(unsigned walk, int depth)
{
    char *room = alloca(16 * (1 + rand_r(&seed) % 4));
    go_on(walk, depth);
    KEEP(room);
}

FRAME realigned(unsigned walk, int depth)
{
    alignas(128) char aligned[8];
    char *room = alloca(16 * (1 + rand_r(&seed) % 2));
    go_on(walk, depth);
    KEEP(aligned);
    KEEP(room);
}

FRAME large(unsigned walk, int depth)
{
    char room[5000];
    go_on(walk, depth);
    KEEP(room);
}

static frame *const frames[KINDS] = {plain, twin, dynamic, realigned, large};

__attribute__((always_inline)) static inline void take_walks(const char *root, int count)
{
    unsigned *taken = calloc(WALKS, sizeof *taken);
    for (int i = 0; i < count; i++) {
        /* Most go to a few, which are then met again while they are remembered. */
        unsigned walk = rand_r(&seed) % (i % 4 ? 40 : WALKS) * 77 % WALKS;
        go_on(walk, DEPTH);
        taken[walk]++;
    }
    for (unsigned walk = 0; walk < WALKS; walk++) {
        if (!taken[walk])
            continue;
        fputs(root, stdout);
        for (unsigned rest = walk, depth = 0; depth < DEPTH; depth++, rest /= KINDS)
            printf(";%s", names[rest % KINDS]);
        printf(" %u\n", taken[walk]);
    }
    free(taken);
}

static void *in_thread(void *)
{
    take_walks(__func__, 40000);
    return nullptr;
}

static void in_handler(int)
{
    take_walks(__func__, 2000); // NOLINT(bugprone-signal-handler): it is raised, and interrupts nothing
}

static void in_coroutine(void)
{
    take_walks(__func__, 5000);
}

int main(int, char **arguments)
{
    file = open(arguments[1], O_WRONLY | O_CREAT, 0600);
    take_walks(__func__, 40000);

    pthread_t thread;
    pthread_create(&thread, nullptr, in_thread, nullptr);
    pthread_join(thread, nullptr);

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler}, nullptr);
    raise(SIGUSR1);

    static char stack[1 << 18];
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, in_coroutine, 0);
    return swapcontext(&caller, &coroutine);
}
