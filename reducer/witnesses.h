/* A process that is killed while it is blocked leaves no word of when that was. These are the things on its
 * node that can tell. Instants are nanoseconds since the epoch. */
#pragma once

#include "common/raw.h"
#include "database/profile.h"

struct witnesses {
    int spool_fd;
    const struct profile_job *job; /* or nullptr */

    /* Private, and read from the spool when first needed. */
    bool are_read;
    size_t count;
    struct sighting *sightings;
};

enum liveness { THREAD_GONE, THREAD_RUNS, THREAD_SLEEPS };

/* What a thread of this rank does just now. */
enum liveness witnesses_look(const struct raw *raw, uint64_t pid, uint64_t tid);

/* When a rank that is gone was first seen to be so after raw->end, or 0 if nothing tells. */
uint64_t witnesses_death(struct witnesses *witnesses, const struct raw *raw, uint64_t now);

/* When the rank itself first saw a process fail after an instant, or 0. */
uint64_t witnesses_failure_after(const struct raw *raw, uint64_t instant);

void witnesses_free(struct witnesses *witnesses);
