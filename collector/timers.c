/* Runs in the signal handler. */
#include "collector/timers.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "collector/arena.h"
#include "collector/signals.h"

/* The tick serves up to this rate even where it is slower, rather than open perf events by default. */
#define TICK_RATE_MAX 250

#define TICK_MARK ((void *)&process)

static struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / NS_PER_SECOND), (long)(nanoseconds % NS_PER_SECOND)};
}

/* A short thread is sampled as if it continued the slot's last one. Otherwise the phase is random, or
 * threads shorter than the period would never be sampled. */
static uint64_t first_expiry(const struct thread *thread)
{
    uint64_t due = EXCHANGE(&thread->slot->due, 0);
    if (due)
        return MIN(due, process.period);
    return (sys_time_of_day() * UINT64_C(0x9e3779b97f4a7c15) >> 32) % process.period + 1;
}

void timers_start(struct thread *thread)
{
    struct timers *timers = &thread->timers;
    *timers = (struct timers){.wants_perf = process.period < process.tick &&
                                            process.period < NS_PER_SECOND / TICK_RATE_MAX};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = signals_current(),
                             .sigev_value.sival_ptr = TICK_MARK,
                             ._sigev_un._tid = thread->tid};
    if (SYS(timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timers->tick_timer) != 0) {
        arena_report(RAW_TROUBLE_NO_TIMER);
        return;
    }
    timers->signal = event.sigev_signo;
    uint64_t first = first_expiry(thread);
    timers->expiry = thread->meter.clock + first;
    struct itimerspec times = {timespec_of(process.period), timespec_of(first)};
    SYS(timer_settime, timers->tick_timer, 0, &times, 0);
}

bool timers_aim_perf(long fd, enum perf_owner owner, int signal)
{
    long numbered = fd;
    while (numbered >= 0 && numbered % 2 != owner) {
        if (numbered != fd)
            SYS(close, numbered);
        numbered = SYS(fcntl, fd, F_DUPFD_CLOEXEC, numbered + 1);
    }
    struct f_owner_ex thread = {F_OWNER_TID, (pid_t)SYS(gettid)};
    bool is_aimed = numbered >= 0 && SYS(fcntl, fd, F_SETSIG, signal) == 0 &&
                    SYS(fcntl, fd, F_SETOWN_EX, &thread) == 0 && SYS(fcntl, numbered, F_SETFL, O_ASYNC) == 0;
    if (numbered >= 0 && numbered != fd)
        SYS(close, numbered);
    return is_aimed;
}

/* The mapping keeps the event alive without a descriptor, and neither fork nor exec passes it on. */
static bool start_perf(struct thread *thread)
{
    struct timers *timers = &thread->timers;
    struct perf_event_attr event = {.size = PERF_ATTR_SIZE_VER0,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = process.period,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
    long fd = SYS(perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return false;
    if (timers_aim_perf(fd, PERF_OF_TIMERS, timers->signal))
        timers->perf_mapping = sys_map(sys_page_size, MAP_SHARED, (int)fd);
    thread->meter.last_perf_sample = sys_time_of_day();
    SYS(close, fd);
    return timers->perf_mapping;
}

void timers_stop(struct timers *timers)
{
    if (timers->signal)
        SYS(timer_delete, timers->tick_timer);
    if (timers->perf_mapping)
        SYS(munmap, timers->perf_mapping, sys_page_size);
    timers->signal = 0;
    timers->perf_mapping = nullptr;
}

void timers_rest(struct timers *timers)
{
    if (!timers->perf_mapping)
        return;
    SYS(munmap, timers->perf_mapping, sys_page_size);
    timers->perf_mapping = nullptr;
    timers->wants_perf = true;
}

void timers_update(struct thread *thread)
{
    struct timers *timers = &thread->timers;
    if (timers->signal && timers->signal != signals_current()) {
        timers_stop(timers);
        timers_start(thread);
    } else if (timers->signal && timers->wants_perf) {
        timers->wants_perf = false;
        if (!start_perf(thread))
            arena_report(RAW_TROUBLE_RATE);
    }
}

enum sample_source timers_source(const siginfo_t *signal)
{
    if (signal->si_code == SI_TIMER)
        return signal->si_value.sival_ptr == TICK_MARK ? SOURCE_TICK : SOURCE_NONE;
    /* A socket's urgent data comes as SI_KERNEL or POLL_PRI. */
    return signal->si_code == POLL_IN ? SOURCE_PERF : SOURCE_NONE;
}
