/* What pauses left out of some ranks of one step. Times are seconds. */
#pragma once

#include "report/scope.h"

struct pauses {
    unsigned reasons;   /* enum raw_pause; 0 when none of them was ever paused */
    double span;        /* from the first start to the last end */
    double measured;    /* the part of the span that the measurement stands for */
    double least, most; /* that any one rank was measured for */
    double cpu_time;    /* used in pauses */
    bool are_alike;     /* otherwise they took different work from the ranks, which cannot be compared */
};

struct pauses pauses_of(const struct profile_rank *const *ranks, size_t count);
struct pauses pauses_of_step(const struct profile *profile, const struct profile_step *step);

/* How much of `measured` this rank spent paused while others were not. */
double pauses_excess_of(const struct pauses *pauses, const struct profile_rank *rank);

/* For the notes, a phrase; and for the verdict when nothing was measured, a sentence. */
const char *pauses_note(struct pool *pool, const struct pauses *pauses);
const char *pauses_verdict(struct pool *pool, const struct pauses *pauses);

static inline double measured_seconds(const struct profile_rank *rank)
{
    return span_seconds(rank->start + rank->paused_time, rank->end);
}
