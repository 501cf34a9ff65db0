/* Where the program does its I/O: a call that leaves its own code, on one source line. */
#pragma once

#include "report/analyses/io/books.h"
#include "report/hotspots.h"

struct io_site {
    struct hotspot spot; /* its names and its line */
    uint32_t caller;     /* a function; the called one if the program's own is not known */
    double bytes_read, bytes_written, calls;
    double times[COST_COUNT];
    /* For each cost, the family of files that has more than half of it here, or PROFILE_NONE. */
    uint32_t family[COST_COUNT];
};

struct io_sites {
    struct io_site *sites;
    size_t count;
};

/* Of the call paths on which some function passes --module and --function. nullptr on failure. */
const struct io_sites *io_sites_of(struct scope *scope, const struct io_books *books);
