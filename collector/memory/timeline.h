/* The highest levels in each stretch of the rank's life, in bins that widen. Safe in a signal handler, from
 * any number of processes. */
#pragma once

#include "common/heap_format.h"

/* The level was at least `bytes` throughout these instants. */
void timeline_raise(enum heap_level level, uint64_t from, uint64_t to, uint64_t bytes);

/* Of a bin, in nanoseconds. */
uint64_t timeline_width(void);
