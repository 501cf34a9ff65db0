/* Calls that a signal ends early whatever SA_RESTART says. */
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>

#include "tests/collector/hazards/hazards.h"

static void sleep_every_way(long microseconds)
{
    static int epoll;
    if (!epoll)
        epoll = epoll_create1(0);
    struct timespec nap = {0, microseconds * 1000}, deadline;
    int milliseconds = (int)(microseconds / 1000);
    sigset_t none;
    sigemptyset(&none);
    CHECK(poll(nullptr, 0, milliseconds) == 0);
    CHECK(ppoll(nullptr, 0, &nap, &none) == 0);
    CHECK(select(0, nullptr, nullptr, nullptr, &(struct timeval){0, microseconds}) == 0);
    CHECK(epoll_wait(epoll, &(struct epoll_event){}, 1, milliseconds) == 0);
    CHECK(nanosleep(&nap, nullptr) == 0);

    sem_t semaphore;
    sem_init(&semaphore, 0, 0);
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + nap.tv_nsec) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + nap.tv_nsec) % 1000000000;
    CHECK(sem_timedwait(&semaphore, &deadline) != 0 && errno == ETIMEDOUT);
}

HAZARD(sleeps_between_work)
{
    for (int i = 0; i < 20; i++) {
        BURN(5);
        for (int j = 0; j < 20; j++) {
            sleep_every_way(j ? 1 : 1000);
            CHECK(syscall(SYS_nanosleep, &(struct timespec){0, 1000}, nullptr) == 0);
        }
    }
    /* Takes the first sample after the sleeps, which can carry a little of their time. */
    BURN(10);
    marked_work(MARKED_MS);
}

static pthread_t sleeper;
static _Atomic bool awake;

static void *pester(void *unused)
{
    while (!awake) {
        pthread_kill(sleeper, SIGURG);
        usleep(500);
    }
    return unused;
}

/* Stands in for the timer of an old kernel, which can fire as a thread goes to sleep. */
HAZARD(sleeps_under_stray_signals)
{
    pthread_t thread;
    sleeper = pthread_self();
    CHECK(pthread_create(&thread, nullptr, pester, nullptr) == 0);
    sleep_every_way(20000);
    awake = true;
    pthread_join(thread, nullptr);
    marked_work(MARKED_MS);
}
