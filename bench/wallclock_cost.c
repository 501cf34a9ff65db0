/* The CPU time of calls that the wallclock probe wraps: run it with and without that analysis. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 15

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int sink, there[2], back[2];
static FILE *stream;

static double cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void small_write(void)
{
    if (write(sink, "12345678", 8) != 8)
        abort();
}

static void uncontended_lock(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void buffered_putc(void)
{
    putc('x', stream);
}

static void blocking_round_trip(void)
{
    char byte = 0;
    if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
        abort();
}

static void *echo(void *)
{
    for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;) {
    }
    return nullptr;
}

static void measure(const char *label, void (*operation)(void), int count)
{
    double best = 1e18;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_nanoseconds();
        for (int i = 0; i < count; i++)
            operation();
        double each = (cpu_nanoseconds() - start) / count;
        best = each < best ? each : best;
    }
    printf("%s %.1f\n", label, best);
}
#define MEASURE(operation, count) measure(#operation, operation, count)

int main(void)
{
    /* With a second thread, as locks are cheaper in a process that never had one. */
    pthread_t partner;
    if ((sink = open("/dev/null", O_WRONLY)) < 0 || !(stream = fdopen(sink, "w")) || pipe(there) < 0 ||
        pipe(back) < 0 || pthread_create(&partner, nullptr, echo, nullptr) != 0) {
        perror("wallclock_cost");
        return 1;
    }
    MEASURE(small_write, 50000);
    MEASURE(uncontended_lock, 500000);
    MEASURE(buffered_putc, 500000);
    MEASURE(blocking_round_trip, 1000);
}
