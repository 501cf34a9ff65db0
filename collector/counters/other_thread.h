/* What can be learnt of a thread that still lives as its process exits, as OpenMP's workers do. */
#pragma once

#include <stdint.h>
#include <sys/resource.h>

/* Its CPU time, or 0. */
uint64_t other_thread_clock(int tid);

/* Only its page faults; zeros when /proc does not tell. */
struct rusage other_thread_usage(int tid);
