/* The places at which threads were blocked: the hotspots of a metric of time off the CPU. */
#pragma once

#include "report/analysis.h"

/* A place is named as the cause if it has this much of the time at stake. */
#define CAUSE_SHARE 0.3

struct waits {
    struct scope *scope; /* in that metric */
    const struct hotspots *places;
};

struct wait_kind {
    const char *name;
    const char *advice;
    bool is_symptom; /* it lasts for as long as something else in the program takes */
};

extern const struct view waits_view;
finder find_hung;

/* Whether the functions below can be used. */
bool has_waits(const struct scope *scope);

/* These return nullptr on failure. `hurry` is as for hotspots_of. */
struct scope *scope_in_named(struct scope *scope, const char *metric);
const struct waits *waits_of(struct scope *scope, const char *metric, bool hurry);

const struct wait_kind *wait_kind_of(const struct hotspot *place);

/* A place's statistics over ranks, or in a large job those of its call. nullptr on failure. */
const struct statistic *spread_of(const struct waits *waits, const struct hotspot *place);

/* The selected rank that has the most. */
const struct profile_rank *rank_with_most(const struct scope *scope, const struct statistic *spread);

/* Of the places with at least `least` seconds, the heaviest that is no mere symptom, or else the heaviest. */
const struct hotspot *likely_cause(const struct waits *waits, double least);

/* "read in load (io.c:12) has 2.00 s; ...": `first` unless nullptr, then the heaviest others. There must be a
 * place. Points the finding at the first. */
const char *say_waits(struct pool *pool, const struct waits *waits, const struct hotspot *first,
                      struct finding *finding);
