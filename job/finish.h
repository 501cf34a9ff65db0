/* From the parts in a results folder to its three files. All runs as the job's user, and facts->results
 * is the folder. */
#pragma once

#include "job/job.h"

struct finishing {
    /* In an epilogue: leave the work to whoever holds the lease, and run the site's command. */
    bool automatic;
    uint64_t wait_until; /* for the other nodes (see process.h); 0 for no waiting */
    uint64_t deadline;   /* at which the caller is killed, or NO_DEADLINE */
    FILE *summary;       /* or nullptr; a quiet profile has none */
    FILE *headline;      /* as in struct job_end */
};

int finish_results(const struct job_context *context, const struct facts *facts,
                   const struct finishing *finishing, struct error *error);

/* Merges all that the folder holds into `output`, and changes nothing there. */
int finish_snapshot(const struct job_context *context, const struct facts *facts, const char *output,
                    struct error *error);
