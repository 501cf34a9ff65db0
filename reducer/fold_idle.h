/* Tells the sleep that holds nothing up from the program's waits: that of a library's own threads, and that
 * of a process that only attends the program. It would otherwise make up most of wall_time. */
#pragma once

#include "common/raw.h"

/* Moves such time from WAIT_BLOCKED to WAIT_IDLE in the amounts of the form `waits`. */
void fold_idle(struct raw *raw, uint32_t waits);
