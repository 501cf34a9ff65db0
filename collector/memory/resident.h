/* Follows the process's resident size. Safe in a signal handler. */
#pragma once

#include <stdint.h>

/* `is_unseen` says that nothing is known of this process's heap. */
void resident_begin_process(bool is_unseen);
void resident_end_process(void);

/* Reads the size if that is due, and otherwise costs next to nothing. */
void resident_follow(uint64_t now);

/* Asks the kernel for its high-water mark, which misses no peak between two readings. One system call. */
void resident_catch_peak(uint64_t now);
