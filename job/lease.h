/* The right to merge, on storage where locks may not work. It is a symbolic link, which is made
 * atomically even on NFS, and whose target says who holds it and until when. */
#pragma once

#include <limits.h>
#include <stdint.h>

#include "common/error.h"

#define LEASE_NAME "lease"

struct lease {
    char path[PATH_MAX];
    char holder[128];
};

/* Returns 1 when it is taken, and 0 when another process has it. One that has expired, or whose
 * holder was on this host and has died, is taken over. */
int lease_take(struct lease *lease, const char *path, uint64_t seconds, struct error *error);

/* A holder that was too slow may have lost it, and must then publish nothing. */
bool lease_is_held(const struct lease *lease);

void lease_release(const struct lease *lease);
