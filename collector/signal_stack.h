/* Every sampled thread has an alternate signal stack of ours, so that a sample needs nothing of a stack that
 * may be tiny or nearly full. The program is told of its own, which is often meant for crashes alone, and
 * so may be shared by threads or long freed. Its handlers run on ours, unless it really needs its own. */
#pragma once

#include "collector/thread.h"

/* These act on the calling thread. Removal fails while the thread is running on our stack. */
void signal_stack_install(struct thread *thread);
bool signal_stack_remove(struct thread *thread);

/* Whether a handler of this signal that asks for the alternate stack gets the program's own. */
bool signal_stack_is_programs_for(int number);

/* Call this when the program has set a disposition. */
void signal_stack_reconsider(int number);
