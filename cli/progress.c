/* A thread draws the line, so that work which cannot count its steps still shows that it is alive. It takes
 * no lock, so the work may fork. */
#include "cli/progress.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "common/util.h"

#define TICKS_PER_SECOND 4
#define SILENT_TICKS 2
#define CLEAR_LINE "\r\033[K"

static struct {
    const char *_Atomic work;
    _Atomic int percent; /* or -1 */
    pid_t owner;         /* 0 while there is no thread */
    pthread_t thread;
    sem_t ended;
} progress;

static bool wait_for_tick(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    uint64_t nanoseconds = (uint64_t)until.tv_nsec + NS_PER_SECOND / TICKS_PER_SECOND;
    until.tv_sec += (time_t)(nanoseconds / NS_PER_SECOND);
    until.tv_nsec = (long)(nanoseconds % NS_PER_SECOND);
    return sem_timedwait(&progress.ended, &until) != 0;
}

static void *draw(void *unused)
{
    bool drawn = false;
    for (int tick = 1; wait_for_tick(); tick++) {
        if (tick < SILENT_TICKS)
            continue;
        char line[160], share[16] = "";
        int percent = progress.percent;
        if (percent >= 0)
            snprintf(share, sizeof share, " %d%%", percent);
        int length = snprintf(line, sizeof line, CLEAR_LINE "rankprof: %.80s%s (%d s) %c", progress.work,
                              share, tick / TICKS_PER_SECOND, "-\\|/"[tick % 4]);
        drawn |= write(STDERR_FILENO, line, (size_t)length) > 0;
    }
    if (drawn)
        dprintf(STDERR_FILENO, CLEAR_LINE);
    return unused;
}

void progress_begin(const char *work)
{
    progress.work = work;
    progress.percent = -1;
    if (progress.owner || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;
    sem_init(&progress.ended, 0, 0);
    /* The thread inherits this mask, so signals still interrupt the work. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (pthread_create(&progress.thread, nullptr, draw, nullptr) == 0)
        progress.owner = getpid();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void progress_count(size_t done, size_t total)
{
    progress.percent = total ? (int)(done * 100 / total) : -1;
}

void progress_end(void)
{
    if (progress.owner != getpid())
        return;
    sem_post(&progress.ended);
    pthread_join(progress.thread, nullptr);
    sem_destroy(&progress.ended);
    progress.owner = 0;
}
