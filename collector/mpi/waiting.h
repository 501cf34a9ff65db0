/* Tells waiting from transfer by one rank's own clock. A call is compared with the quicker ones of its kind,
 * and with what any network should manage, which catches a partner that is late every time. The amounts of
 * work are in bytes, a message's latency counting as some. docs/analyses/mpi.md gives the rule. */
#pragma once

#include "collector/sys.h"

#define LATENCY_AS_BYTES 8192
/* For each further message that is under way at the same time. */
#define OVERHEAD_AS_BYTES 1024

#define EXPERIENCE_BITS 10

struct experience {
    struct memory {
        uint64_t kind, usual; /* ns */
    } memories[1 << EXPERIENCE_BITS];
};

/* The part of a call's `time` that was waiting. Calls are alike if they have the same place and peer, and
 * about the same work. */
uint64_t waiting_in(struct experience *experience, const void *place, const void *peer, uint64_t work,
                    uint64_t time);
