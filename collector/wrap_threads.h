#pragma once

#include "collector/thread.h"

/* Call in the process's first thread, which can also end before the process does. */
bool wrap_threads_init(struct thread *first);
