/* What the I/O findings share: whether a cost is worth a finding, and where most of it arises. */
#pragma once

#include "report/analyses/io/io.h"

struct charge {
    enum io_cost cost;
    enum io_amount count; /* the calls that make it up */
    double least_share;   /* of the step's elapsed time */
    double least_calls;
    double explained; /* seconds of it that earlier findings have at stake */
};

struct suspect {
    const struct io_books *books;
    const char *file;      /* "out.dat", "out.* (64 files)"; nullptr if it is not known */
    const double *amounts; /* of that file, or else of all */
    const char *place;     /* " 80% of that time is at write in save (io.c:12), mostly on FILE." or "" */
    const char *thread;    /* "1.2 s", or with several ranks "up to 1.2 s, in rank 3" */
};

/* Returns as a finder does, and with 1 has set the finding's stake and pointed it at the place. The stake is
 * the time of the thread that spends the most, for which the others may all be waiting. */
int io_find_suspect(struct summary *summary, const struct charge *charge, struct finding *finding,
                    struct suspect *suspect);
