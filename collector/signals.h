/* The signal that samples arrive by, kept out of the program's sight.
 *
 * It is SIGURG, whose default is to be ignored: when something resets or inherits it past our wrappers,
 * only samples are lost. When the program wants SIGURG itself, as Go does, the timers move to
 * SIGSTKFLT, which Linux never sends. Signals that are not our timers' get the program's action. */
#pragma once

#include "collector/thread.h"

/* A disposition as the kernel has it. */
struct disposition {
    union {
        void (*handler)(int);
        void (*action)(int, siginfo_t *, void *);
    };
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

void signals_init(void);
int signals_current(void) SHARED(signals_current);

/* Whether our handler stands in for the program's, whose disposition signals_exchange then keeps. */
bool signals_is_claimed(int number);
void signals_exchange(int number, const struct disposition *wanted, struct disposition *previous);

/* Unblocks our signal in the calling thread, which goes on believing what it did. */
void signals_unblock(struct thread *thread);
