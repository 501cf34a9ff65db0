/* Opens the rank's raw file. No descriptor stays open, and no failure raises a signal. */
#pragma once

#include "common/task.h"

/* Makes the file if this is the rank's first process, and attaches the arena to it. */
bool spool_join(const char *folder, const struct task *task, uint32_t rate, uint64_t budget);

/* Tells the file of the rank that started a launcher, if there is one. */
void spool_note_launcher(const char *folder, const struct task *task);
