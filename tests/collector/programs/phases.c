/* Times its own phases, and prints "NAME SECONDS" for each. `phases KIND SECONDS` takes about that much
 * CPU time. The phases take turns, in slices of random length that no timer can keep step with. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/util.h"
#include "tests/collector/burn.h"

DISTINCT static void shallow(double milliseconds)
{
    BURN(milliseconds);
}

DISTINCT static void descend(int depth, double milliseconds)
{
    BURN(depth % 100 == 0 ? milliseconds / 3 : 0);
    if (depth)
        descend(depth - 1, milliseconds);
    NO_TAIL_CALL();
}

DISTINCT static void recursive(double milliseconds)
{
    descend(200, milliseconds);
    NO_TAIL_CALL();
}

DISTINCT static void reading(double milliseconds)
{
    static char buffer[1 << 20];
    int fd = open("/dev/zero", O_RDONLY);
    for (double until = thread_milliseconds() + milliseconds; thread_milliseconds() < until;)
        if (read(fd, buffer, sizeof buffer) < 0)
            abort();
    close(fd);
}

DISTINCT static void faulting(double milliseconds)
{
    enum { SIZE = 1 << 20 };
    for (double until = thread_milliseconds() + milliseconds; thread_milliseconds() < until;) {
        volatile char *memory =
            mmap(nullptr, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t i = 0; i < SIZE; i += 4096)
            memory[i] = 1;
        munmap((void *)memory, SIZE);
    }
}

static struct phase {
    const char *kind, *name;
    void (*run)(double);
    double share;
    _Atomic long microseconds;
} phases[] = {
    {"recursive", "recursive", recursive, 0.7, 0}, {"recursive", "shallow", shallow, 0.3, 0},
    {"threaded", "recursive", recursive, 0.25, 0}, {"threaded", "shallow", shallow, 0.75, 0},
    {"kernel", "reading", reading, 0.4, 0},        {"kernel", "shallow", shallow, 0.35, 0},
    {"kernel", "faulting", faulting, 0.25, 0},
};

static const char *kind;
static double round_milliseconds;

enum { ROUNDS = 4, THREADS = 3 };

static void *take_turns(void *argument)
{
    unsigned seed = (unsigned)(size_t)argument;
    for (int round = 0; round < ROUNDS; round++) {
        for (struct phase *phase = phases; phase < phases + ARRAY_SIZE(phases); phase++) {
            if (strcmp(phase->kind, kind) != 0)
                continue;
            double start = thread_milliseconds();
            phase->run(round_milliseconds * phase->share * (0.8 + 0.4 * rand_r(&seed) / RAND_MAX));
            phase->microseconds += (long)((thread_milliseconds() - start) * 1000);
        }
    }
    return nullptr;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    kind = argv[1];
    size_t count = strcmp(kind, "threaded") == 0 ? THREADS : 1;
    round_milliseconds = strtod(argv[2], nullptr) * 1000 / ROUNDS / (double)count;
    pthread_t threads[THREADS];
    for (size_t i = 1; i < count; i++)
        pthread_create(&threads[i], nullptr, take_turns, (void *)i);
    take_turns(nullptr);
    for (size_t i = 1; i < count; i++)
        pthread_join(threads[i], nullptr);
    for (struct phase *phase = phases; phase < phases + ARRAY_SIZE(phases); phase++)
        if (phase->microseconds)
            printf("%s %.6f\n", phase->name, (double)phase->microseconds / 1e6);
    return 0;
}
