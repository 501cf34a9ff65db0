/* What the reports know of a metric beyond its name and unit. */
#pragma once

#include "report/quality.h"
#include "report/scope.h"

enum metric_flags {
    METRIC_EXACT = 1, /* every call was counted, so it has no sampling noise */
    METRIC_MINOR = 2, /* it is there for a finding or a view's column, and the viewer does not offer it */
};

struct metric_traits {
    const char *name;
    const char *title; /* within a sentence: "I/O calls" */
    unsigned analysis; /* that measures it, or 0 */
    unsigned flags;
};

/* Those of the analyses, each one's most telling first. Ends in {}. */
extern const struct metric_traits known_metrics[];

/* Any other metric is a named region's CPU time, or else an event, which is called as it was typed. */
struct metric_traits metric_traits_of(struct pool *pool, const char *name);
bool metric_is_known(const char *name);
struct metric_traits metric_of(const struct scope *scope);

/* "3.50 s of CPU time", "1,200 I/O calls", "2.00 GiB written" */
const char *say_amount(const struct scope *scope, double amount);

/* The title as it begins a sentence or a label. */
const char *metric_heading(const struct scope *scope);

static inline bool metric_is_exact(const struct scope *scope)
{
    return metric_of(scope).flags & METRIC_EXACT;
}

/* Whether it falls mostly inside libraries' calls, so that the program's own lines have it only inclusively.
 */
bool metric_is_of_calls(const struct scope *scope);

/* How far its amounts can be trusted. */
const char *metric_quality_line(const struct scope *scope, const struct quality *quality);

/* The row of profile.metrics that was typed, if the step measured it; otherwise -1, and how to get it. */
int metric_choose(const struct scope *scope, const char *typed);

/* At how many points a step has any of a metric; or -1. */
ssize_t metric_count_points(struct profile *profile, uint32_t step, uint32_t metric, struct error *error);
