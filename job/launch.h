/* Tells whether this process is a rank that a launcher started, and of which launch. */
#pragma once

#include "common/facts.h"
#include "common/task.h"

/* Returns false when it is alone. Otherwise sets the task's rank and size, and an id that is the same
 * in all ranks of the launch. */
bool launch_identify(struct task *task, char id[FACT_SIZE]);
