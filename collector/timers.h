/* The sources of a thread's samples. Safe in the signal handler.
 *
 * A POSIX timer on the thread's CPU clock needs no permission and no descriptor, and fires for time in
 * the kernel too, but only at the kernel's tick. For higher rates a perf event joins it, in user mode
 * only, so that neither can make a system call fail with EINTR. */
#pragma once

#include "collector/thread.h"

enum sample_source { SOURCE_NONE, SOURCE_TICK, SOURCE_PERF };

/* These act on the calling thread. */
void timers_start(struct thread *thread);
void timers_stop(struct timers *timers);

/* Moves to the signal now in use, and adds the perf event once a thread has lived to be sampled. */
void timers_update(struct thread *thread);

/* Leaves a thread to its tick until the next timers_update, which makes a pause cheap. */
void timers_rest(struct timers *timers);

enum sample_source timers_source(const siginfo_t *signal);

/* All perf events send one signal, which tells only the descriptor's number. Its last bit is the owner. */
enum perf_owner { PERF_OF_PROBE, PERF_OF_TIMERS };

/* Makes each sample of a perf event send the signal to the calling thread. */
bool timers_aim_perf(long fd, enum perf_owner owner, int signal) SHARED(timers_aim_perf);

static inline enum perf_owner timers_perf_owner(const siginfo_t *signal)
{
    return signal->si_fd % 2;
}
