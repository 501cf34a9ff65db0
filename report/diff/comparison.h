/* Two runs side by side: what each function and call path took in both, and how that differs from what was to
 * be expected. Amounts are scaled sums over the ranks. */
#pragma once

#include "report/diff/match.h"
#include "report/sums.h"
#include "report/usage.h"

/* The later run is expected to take as much as the earlier, except under weak scaling: as much for each core.
 */
enum scaling { SCALING_STRONG, SCALING_WEAK, SCALING_NONE };

struct comparison_request {
    struct query query; /* for both, but for the step */
    const char *steps[SIDE_COUNT];
    const char *names[SIDE_COUNT]; /* of the runs, for messages */
    enum scaling scaling;
    bool inside_calls;
};

struct compared_run {
    struct scope *scope;
    const struct usage *usage;
    double workers; /* the cores that its ranks would keep busy, if none were shared */
    double total;   /* under scaling, with the idle time of its cores */
    double samples; /* by which the total was divided; infinite if every call was counted */
    double wanted;  /* in and under the functions that the filters let through */
    struct sums functions, paths;
};

struct comparison {
    struct pool *pool;
    struct comparison_request request;
    struct compared_run runs[SIDE_COUNT];
    struct matching matching;
    double factor; /* what is expected of the later run, as a multiple of the earlier */
};

/* The profiles and `error` must outlive it. */
struct comparison *comparison_open(struct profile *const profiles[SIDE_COUNT],
                                   const struct comparison_request *request, struct error *error);
void comparison_close(struct comparison *comparison);

struct change {
    double before, after;
    double excess;   /* of `after` over what was expected */
    double relative; /* the excess as a share of what was expected; NAN when nothing was */
    double noise;    /* the excess that sampling alone could give: three standard deviations */
};

struct change change_between(const struct comparison *comparison, double before, double after);

static inline bool comparison_is_filtered(const struct comparison *comparison)
{
    return comparison->request.query.function || comparison->request.query.module;
}

static inline bool comparison_is_scaled(const struct comparison *comparison)
{
    return comparison->request.scaling != SCALING_NONE;
}

/* The share of the later run that was to be expected. */
static inline double scaling_efficiency(const struct comparison *comparison)
{
    return share_of(comparison->factor * comparison->runs[BEFORE].total, comparison->runs[AFTER].total);
}

/* Sets `excess` to a phrase that says what grew by more than the share `limit`, or to nullptr. Fails when the
 * runs were not measured alike, since missing or killed ranks would pass for a gain. */
int comparison_judge(const struct comparison *comparison, double limit, const char **excess,
                     struct error *error);
