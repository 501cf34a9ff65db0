/* Not OpenMP: its runtime obeys the user's OMP_ variables as it loads, and would bind `rankprof run`,
 * and so the user's program, to one core. */
#pragma once

#include <stddef.h>

#define PARALLEL_LIMIT 8

/* Calls `work` for each index, on as many threads as there are CPUs to use, up to `most_threads`. */
void parallel_for(size_t count, int most_threads, void (*work)(void *argument, size_t index), void *argument);
