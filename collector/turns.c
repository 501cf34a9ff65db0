#include "collector/turns.h"

#include "collector/meter.h"
#include "collector/probes.h"
#include "collector/process.h"

#define PROGRAMS_FLAGS (RAW_PAUSED_BY_PROGRAM | RAW_PAUSED_AT_START)

/* The flags before the process's first turn. A forked child is not the one to put them back. */
static struct {
    int pid;
    unsigned flags;
} found;

static void turn(unsigned clear, unsigned set)
{
    struct raw_file_steering *steering = &arena.header->steering;
    uint64_t word = LOAD(&steering->word);
    if (((word & ~(uint64_t)clear) | set) == word)
        return;
    struct thread *thread = this_thread && !this_thread->paused && !process.ended ? this_thread : nullptr;
    /* First, since a sample that is due often comes as a system call returns. */
    uint64_t clock = thread ? sys_clock(CLOCK_THREAD_CPUTIME_ID) : 0;
    if (thread)
        thread->paused = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    uint64_t now = sys_time_of_day();
    struct steering_change change = steering_change(steering, clear, set, steering_age(arena.header, now));
    if (EXCHANGE(&found.pid, process.pid) != process.pid)
        found.flags = change.before & PROGRAMS_FLAGS;
    struct moment moment = steering_note_life(now);
    if (thread) {
        meter_turn(thread, clock, change.before, moment);
        TELL_PROBES(checkpoint, thread);
    }
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (thread)
        thread->paused = false;
}

void turns_pause(void)
{
    if (process_is_on())
        turn(0, RAW_PAUSED_BY_PROGRAM);
}

void turns_resume(void)
{
    if (process_is_on())
        turn(PROGRAMS_FLAGS, 0);
}

void turns_end_process(void)
{
    if (found.pid != process.pid || LOAD(&arena.header->first_pid) == (uint32_t)process.pid)
        return;
    bool still_waits = LOAD(&arena.header->steering.word) & STEERING_BEGAN_PAUSED;
    turn(PROGRAMS_FLAGS, found.flags & (still_waits ? PROGRAMS_FLAGS : RAW_PAUSED_BY_PROGRAM));
}
