/* A thread's account of its time off the CPU, which is the elapsed time less that on its CPU clock. The
 * clock takes a system call to read, so the account is settled only when enough time has passed to matter.
 * Safe in signal handlers, and leaves errno alone. */
#pragma once

#include "collector/probe.h"
#include "collector/wallclock/forms.h"

extern struct form waits_form, lives_form;

/* Lies in the frame of a wrapper. */
struct call {
    uint64_t *amounts; /* nullptr when it is not timed */
    uint64_t *outer;   /* of the call that a signal handler interrupted to make this one */
    uint64_t start;    /* ticks */
};

void account_begin(struct thread *thread);
void account_end(struct thread *thread);
void account_sampled(struct thread *thread, uint64_t now, uint64_t weight);

void account_enter(struct call *call, struct thread *thread, uint64_t *amounts);
void account_leave(const struct call *call);

/* The thread is about to jump out of whatever call it is in. */
void account_abandon(void);

/* The thread is about to call exec, or that has failed. */
void account_exec(bool is_under_way);

/* Unlike calls_thread() also while the rank is paused, since a call that begins then can outlast the pause.
 */
static inline struct thread *accounted_thread(void)
{
    struct thread *thread = this_thread;
    return thread && thread->owns_slot && !process.ended ? thread : nullptr;
}

/* `callee` is the function to show. */
#define CALL_ENTER(name, callee)                                                                             \
    struct call name;                                                                                        \
    struct thread *calling_thread = accounted_thread();                                                      \
    (name).amounts = nullptr;                                                                                \
    if (calling_thread)                                                                                      \
    account_enter(&(name), calling_thread, CALLS_HERE(calling_thread, &waits_form, callee))

#define TIMED(callee, expression)                                                                            \
    ({                                                                                                       \
        CALL_ENTER(timed_call, callee);                                                                      \
        auto timed_result = expression;                                                                      \
        account_leave(&timed_call);                                                                          \
        timed_result;                                                                                        \
    })

/* 0 unless the thread is one of the calling process, which tells the child of vfork from its parent. */
static inline uint64_t cpu_clock_of(int tid)
{
    return sys_clock((clockid_t)(~(unsigned)tid << 3 | 6));
}

/* How long the rank has been paused so far. */
static inline uint64_t paused_so_far(uint64_t now)
{
    struct moment moment = steering_moment(now);
    return excess(moment.age, moment.measured);
}
