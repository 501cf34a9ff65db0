/* A measured process from its start, through fork and exec, to its end. */
#pragma once

#include "collector/thread.h"

/* Starts measuring if this process is to be measured. Only the first call does anything. It allocates
 * nothing, as an allocator that is starting up can be the caller. */
void process_begin(void) SHARED(process_begin);

/* For a call of the program's, which a library's constructor can make before ours has run. */
static inline bool process_is_on(void)
{
    if (!process.pid)
        process_begin();
    return process.pid && !LOAD(&process.ended);
}

/* Ends measuring while the program goes on, after which the collector makes no system call of its own. */
void process_withdraw(void);
