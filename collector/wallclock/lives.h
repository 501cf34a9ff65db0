/* Closes the accounts of threads that could not do so themselves. Safe in signal handlers. */
#pragma once

#include "collector/thread.h"

/* Before a thread begins: deals with what its slot's last thread left, and with those that exec ended. */
void lives_clear_place(const struct thread *thread, uint64_t *life);

/* The process is exiting, with other threads still there. */
void lives_end_process(void);

#define UNKNOWN_CHILD INT_MAX

/* The process has collected a child, which may have been killed. It need not be measured itself. */
void lives_note_reaping(int child, bool has_failed);
