/* Where the time went, in the program's own terms: what happens inside a call of MPI, I/O, OpenMP or a
 * language's own library is charged to that call and its caller. The hotspots' amounts add up to the total.
 */
#pragma once

#include "report/scope.h"
#include "report/work.h"

struct hotspot {
    enum work_kind kind;
    uint32_t function;
    const char *name;   /* the function's, as it is called; or "OpenMP waiting" */
    const char *caller; /* of a library call, or of code with no name; otherwise nullptr */
    const char *file;   /* the hottest line, or that of the call */
    uint32_t line;
    double amount;                  /* scaled */
    const struct statistic *spread; /* nullptr when it would take too long to find */
    uint32_t caller_module;         /* of a library call; otherwise PROFILE_NONE */
    bool is_call;                   /* into a library */
    bool is_direct;                 /* the caller made that call itself */
};

struct hotspots {
    struct hotspot *spots; /* heaviest first */
    size_t count;
    double of_kind[WORK_KIND_COUNT];
    const struct work *work; /* for each context */
};

/* With `hurry`, a large job's spreads are those that are ready-made. */
struct hotspots *hotspots_of(struct scope *scope, bool hurry);

/* The heaviest of a kind, or nullptr. */
const struct hotspot *hotspot_of_kind(const struct hotspots *hotspots, enum work_kind kind);

/* "solve" or "MPI_Wait in solve", each name at most `width` wide. */
const char *hotspot_label(struct pool *pool, const struct hotspot *spot, size_t width);

/* For each function, its tally without the waiting in MPI and OpenMP. With `hurry`, a large job's inclusive
 * sides do take it in. */
const struct tally *useful_tallies(struct scope *scope, const struct work *work, bool hurry);
