/* waits SCENE...: blocks in known ways, and prints how long each function of the scenes took. */
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "collector/sys.h"

#define NAP 60000
#define SCENE __attribute__((noipa)) static void

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Prints the elapsed time of a call, and the part that was off the CPU. */
#define TIME(function)                                                                                       \
    do {                                                                                                     \
        double start = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_THREAD_CPUTIME_ID);                     \
        function();                                                                                          \
        double used = seconds(CLOCK_THREAD_CPUTIME_ID) - cpu, elapsed = seconds(CLOCK_MONOTONIC) - start;    \
        printf("%s=%f off_%s=%f\n", #function, elapsed, #function, elapsed - used);                          \
    } while (0)

static void check(bool condition)
{
    if (!condition)
        abort();
}

__attribute__((always_inline)) static inline void burn(double time)
{
    for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + time; seconds(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 20000; i++) {
        }
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore;
static mtx_t c11_mutex;
static pthread_t partner;
static int there[2], back[2];
static bool is_ready;
static sigjmp_buf escape;

static void poke(int fd)
{
    check(write(fd, "7\n", 2) == 2);
}

/* Lets the first thread go, a nap at a time. */
static void *release_in_turn(void *)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    mtx_lock(&c11_mutex);
    usleep(NAP), poke(there[1]);
    usleep(NAP), poke(there[1]);
    usleep(NAP), pthread_mutex_unlock(&mutex);
    usleep(NAP), pthread_rwlock_unlock(&rwlock);
    usleep(NAP), mtx_unlock(&c11_mutex);
    usleep(NAP), pthread_mutex_lock(&mutex);
    is_ready = true;
    pthread_cond_signal(&condition);
    pthread_mutex_unlock(&mutex);
    usleep(NAP), sem_post(&semaphore);
    usleep(NAP), pthread_barrier_wait(&barrier);
    usleep(NAP);
    return nullptr;
}

static void jump_out(int)
{
    siglongjmp(escape, 1);
}

// clang-format off
SCENE in_work(void) { burn(0.15); }
SCENE in_sleep(void) { check(usleep(NAP) == 0); }
SCENE in_read(void) { check(read(there[0], (char[2]){}, 2) == 2); }
SCENE in_stdio(void) { FILE *in = fdopen(there[0], "r"); check(in && fscanf(in, "%1s", (char[2]){}) == 1); }
SCENE in_mutex(void) { check(pthread_mutex_lock(&mutex) == 0); }
SCENE in_rwlock(void) { check(pthread_rwlock_rdlock(&rwlock) == 0); }
SCENE in_c11(void) { check(mtx_lock(&c11_mutex) == thrd_success); }
SCENE in_condition(void) { while (!is_ready) check(pthread_cond_wait(&condition, &mutex) == 0); }
SCENE in_semaphore(void) { check(sem_wait(&semaphore) == 0); }
SCENE in_barrier(void) { check(pthread_barrier_wait(&barrier) <= 0); }
SCENE in_join(void) { check(pthread_join(partner, nullptr) == 0); }
SCENE in_syscall(void) { check(syscall(SYS_nanosleep, &(struct timespec){0, NAP * 1000L}, 0) == 0); }
SCENE in_raw(void) { check(SYS(nanosleep, (&(struct timespec){0, NAP * 1000L})) == 0); }
SCENE in_system(void) { check(system("sleep 0.06") == 0); } // NOLINT: it is what is tested
SCENE in_alarm(void) { if (!sigsetjmp(escape, 1)) { ualarm(NAP, 0); pause(); } }
SCENE in_hang(void) { check(read(back[0], (char[1]){}, 1) == 1); }
// clang-format on

static void calls(void)
{
    pthread_barrier_init(&barrier, nullptr, 2);
    sem_init(&semaphore, 0, 0);
    mtx_init(&c11_mutex, mtx_plain);
    TIME(in_sleep);
    TIME(in_raw);
    TIME(in_work);
    TIME(in_syscall);
    pthread_create(&partner, nullptr, release_in_turn, nullptr);
    TIME(in_read);
    TIME(in_stdio);
    TIME(in_mutex);
    TIME(in_rwlock);
    TIME(in_c11);
    TIME(in_condition);
    TIME(in_semaphore);
    TIME(in_barrier);
    TIME(in_join);
    TIME(in_system);
}

static void jump(void)
{
    signal(SIGALRM, jump_out);
    TIME(in_alarm);
    TIME(in_raw);
}

static void *echo(void *)
{
    for (char bytes[2]; read(there[0], bytes, 2) == 2;) {
        for (volatile int i = 0; i < 5000; i++) {
        }
        poke(back[1]);
    }
    return nullptr;
}

SCENE in_exchange(void)
{
    for (double end = seconds(CLOCK_MONOTONIC) + 0.2; seconds(CLOCK_MONOTONIC) < end;) {
        poke(there[1]);
        check(read(back[0], (char[2]){}, 2) == 2);
    }
}

/* Waits of a few microseconds. */
static void brief(void)
{
    pthread_create(&partner, nullptr, echo, nullptr);
    TIME(in_exchange);
}

static void *stay_blocked(void *)
{
    in_hang();
    return nullptr;
}

static void *stay_blocked_raw(void *)
{
    SYS(read, back[0], (char[1]){}, 1);
    return nullptr;
}

static void start_blocked_threads(void)
{
    pthread_create(&partner, nullptr, stay_blocked_raw, nullptr);
    pthread_create(&partner, nullptr, stay_blocked, nullptr);
    usleep(2 * NAP);
}

static void leave(void)
{
    TIME(start_blocked_threads);
}

static void cancel(void)
{
    leave();
    pthread_cancel(partner);
    pthread_join(partner, nullptr);
    usleep(NAP);
}

static void replace(void)
{
    leave();
    fflush(stdout);
    execlp("sleep", "sleep", "0.06", nullptr);
}

static void hang(void)
{
    printf("pid=%d since=%f\n", getpid(), seconds(CLOCK_REALTIME));
    fflush(stdout);
    in_hang();
}

static void deadlock(void)
{
    pthread_create(&partner, nullptr, stay_blocked, nullptr);
    printf("pid=%d\n", getpid());
    fflush(stdout);
    in_join();
}

static void work(void)
{
    TIME(in_work);
}

static void nap(void)
{
    TIME(in_sleep);
}

static void spawn(void)
{
    // NOLINTBEGIN: real programs call all sorts of things in the child
    pid_t child = vfork();
    if (child == 0) {
        in_sleep();
        _exit(0);
    }
    // NOLINTEND
    check(waitpid(child, nullptr, 0) == child);
}

static void *nap_alone(void *)
{
    in_sleep();
    return nullptr;
}

static void outlive(void)
{
    pthread_create(&partner, nullptr, nap_alone, nullptr);
    pthread_exit(nullptr);
}

static void crash(void)
{
    in_work();
    raise(SIGKILL);
}

int main(int, char **argv)
{
#define ROW(name)                                                                                            \
    {                                                                                                        \
        #name, name                                                                                          \
    }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {ROW(calls),    ROW(jump), ROW(brief), ROW(leave), ROW(cancel), ROW(replace), ROW(hang),
                  ROW(deadlock), ROW(work), ROW(nap),   ROW(spawn), ROW(crash),  ROW(outlive)};
    double start = seconds(CLOCK_MONOTONIC) - seconds(CLOCK_THREAD_CPUTIME_ID);
    check(pipe(there) == 0 && pipe(back) == 0);
    while (*++argv)
        for (size_t i = 0; i < ARRAY_SIZE(scenes); i++)
            if (strcmp(*argv, scenes[i].name) == 0)
                scenes[i].play();
    printf("life=%f\n", seconds(CLOCK_MONOTONIC) - start);
}
