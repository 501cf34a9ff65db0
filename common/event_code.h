/* An event as the kernel knows it. It is apart from event_plan.h since libpfm has its own copy of the
 * kernel's header, and the two clash. */
#pragma once

#include <stdint.h>

/* Beside the kernel's types: a member of a thread's struct rusage, which needs no perf event. */
#define EVENT_TYPE_RUSAGE UINT32_MAX
enum rusage_event { RUSAGE_MINOR_FAULTS, RUSAGE_MAJOR_FAULTS, RUSAGE_WAITS, RUSAGE_PREEMPTIONS };

/* Without either it counts in user mode alone. */
enum event_flags { EVENT_IN_KERNEL = 1, EVENT_NOT_IN_USER = 2 };

/* As in struct perf_event_attr. */
struct event_code {
    uint32_t type;
    uint64_t config, config1, config2;
    uint32_t bp_type, flags;
};

/* An event as users know it is a weighted sum of so many of the kernel's. */
#define EVENT_TERMS_MAX 12
