/* What the collector keeps for the process and for each of its threads. */
#pragma once

#include <signal.h>

#include "collector/record.h"
#include "collector/steering.h"
#include "collector/sys.h"

extern struct process {
    int pid; /* 0 in a process that is not measured; another's in the child of vfork or of a raw clone */
    bool ended;
    uint64_t period;             /* asked for, in nanoseconds of CPU time */
    uint64_t tick;               /* of the kernel, and so the shortest period of a CPU timer */
    uint64_t inherited_rss;      /* the peak that getrusage carries over from before exec */
    size_t signal_frame;         /* bytes */
    bool timers_interrupt;       /* see wrap_sleeps.c */
    struct raw_file_slot *books; /* holds process_cpu_time and process_kernel_time */
} process SHARED(process);

struct timers {
    int signal; /* that they send; 0 while there are none */
    int tick_timer;
    uint64_t expiry; /* the tick timer's next, on the thread's clock */
    bool wants_perf;
    void *perf_mapping;
};

/* A thread's CPU time, and how much of it the arena has. */
struct meter {
    uint64_t accounted;
    uint64_t clock, tick_clock, user_clock;        /* at the last tick sample */
    uint64_t missed;                               /* by ticks, and so far unsampled */
    uint64_t forgiven;                             /* missed, but left with the samples */
    uint64_t steady_samples;                       /* left until its last unbroken gap is forgotten */
    uint64_t overdrawn;                            /* accounted ahead of the clock by perf samples */
    uint64_t last_perf_sample;                     /* time of day */
    uint64_t rest_until;                           /* time of day */
    uint64_t kernel_time, preemptions, next_usage; /* from getrusage, and the clock at which to ask again */
    struct moment mark;                            /* of the last tick sample, or turn of its own */
    uint64_t paused, paused_of_late;               /* of `accounted`: in all pauses, and in this one */
    bool kernel_is_recent;                         /* kernel_time is read at every tick sample */
};

struct thread {
    int tid;
    volatile bool paused; /* the collector itself is at work outside the handler */
    bool owns_slot;
    struct raw_file_slot *slot;
    struct stack_bounds stack;
    const struct path_origin *origin; /* or nullptr */
    struct path_cache *path_cache;    /* calls.c's */
    struct timers timers;
    struct meter meter;

    stack_t signal_stack;         /* ours */
    stack_t program_signal_stack; /* what the program is told while ours is in place */
    uint64_t feigned_mask;        /* signals that the program has blocked and we have not */

    void *(*start)(void *);
    void *argument;
    size_t stack_size;

    struct call_path path;
    struct record_memo memo;
};

/* nullptr in a thread that is not sampled. */
extern THREAD_LOCAL struct thread *this_thread SHARED(this_thread);

/* Raise it around our own calls of libc and the loader: what they allocate is not the program's. */
extern THREAD_LOCAL unsigned own_work SHARED(own_work);

static inline bool process_is_measured(void)
{
    return process.pid && process.pid == SYS(getpid);
}

/* The handler works on the memory just below the thread's record. */
static inline void *thread_work_stack(struct thread *thread)
{
    return thread;
}

struct thread *thread_allocate(void);
void thread_free(struct thread *thread);

/* Starts sampling the calling thread. A nullptr slot means that the arena had none to give. */
void thread_begin(struct thread *thread, struct raw_file_slot *slot);

/* Stops sampling the calling thread, and accounts for its time since the last sample. */
void thread_end(struct thread *thread);
