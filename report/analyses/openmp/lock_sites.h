/* The places at which the selected ranks waited for locks, each summed over the call paths that lead there.
 */
#pragma once

#include "report/analyses/openmp/place.h"

struct lock_site {
    struct place place; /* of the call, in the program's own code if there is any on the path */
    const char *lock;   /* "mutex", "omp critical"... */
    double waits, time;
};

struct lock_sites {
    struct lock_site *rows;
    size_t count;
    double waits, time;
    const struct lock_site *worst; /* nullptr when there are none */
};

/* Owned by the scope. nullptr on failure. */
const struct lock_sites *lock_sites_of(struct scope *scope, const struct work *work);

/* "mutex in push (queue.c:12)". Points the finding, unless that is nullptr, at it. */
const char *say_lock_site(struct pool *pool, const struct lock_site *site, struct finding *finding);
