/* Every sampled thread has an alternate signal stack, so that a sample needs nothing of a stack that
 * may be tiny or nearly full. It is the program's own if that can hold a signal, and else ours. */
#pragma once

#include "collector/thread.h"

/* These act on the calling thread. Removal fails while the thread is running on our stack. */
void signal_stack_install(struct thread *thread);
bool signal_stack_remove(struct thread *thread);
