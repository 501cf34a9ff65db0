#include "report/metric.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/spec.h"
#include "report/choice.h"

static const struct metric_traits known[] = {
    {"cpu_time", "CPU time", "of CPU time", 0, false},
    {"wall_time", "wall-clock time", "of wall-clock time", ANALYSIS_WALLCLOCK, false},
    {"io_time", "I/O time", "of I/O time", ANALYSIS_IO, true},
    {"io_calls", "I/O calls", "I/O calls", ANALYSIS_IO, true},
    {},
};

static const struct metric_traits *find_known(const char *name)
{
    for (const struct metric_traits *traits = known; traits->name; traits++)
        if (strcmp(traits->name, name) == 0)
            return traits;
    return nullptr;
}

struct metric_traits metric_traits_of(struct pool *pool, const struct profile_metric *metric)
{
    const struct metric_traits *traits = find_known(metric->name);
    if (traits)
        return *traits;
    const char *after =
        pool_printf(pool, unit_named(metric->unit) == UNIT_COUNT ? "%s events" : "of %s", metric->name);
    return (struct metric_traits){metric->name, metric->name, after, ANALYSIS_EVENTS, false};
}

struct metric_traits metric_of(const struct scope *scope)
{
    return metric_traits_of(scope->pool, &scope->profile->metrics[scope->selection.metric]);
}

const char *say_amount(const struct scope *scope, double amount)
{
    return pool_printf(scope->pool, "%s %s", numeral_for_people(amount, scope->unit).text,
                       metric_of(scope).after);
}

const char *metric_heading(const struct scope *scope)
{
    struct metric_traits traits = metric_of(scope);
    if (!find_known(traits.name))
        return traits.title;
    return pool_printf(scope->pool, "%c%s", toupper((unsigned char)*traits.title), traits.title + 1);
}

bool metric_is_of_calls(const struct scope *scope)
{
    return metric_of(scope).analysis & ~ANALYSIS_EVENTS;
}

const char *metric_quality_line(const struct scope *scope, const struct quality *quality)
{
    if (!metric_of(scope).is_exact)
        return quality_line(scope->pool, quality);
    return pool_printf(
        scope->pool, "measured at every call, not sampled%s",
        isnan(quality->named) ? "" : pool_printf(scope->pool, "; %s named", say_share(quality->named).text));
}

int metric_occurs(struct profile *profile, uint32_t step, uint32_t metric, struct error *error)
{
    double *sums = tally_points(profile, &(struct selection){.step = step, .metric = metric}, error);
    if (!sums)
        return -1;
    bool any = false;
    for (size_t i = 0; i < profile->point_count; i++)
        any |= sums[i] > 0;
    free(sums);
    return any;
}

static bool step_has_analysis(const struct scope *scope, unsigned analysis)
{
    for (uint32_t i = 0; i < scope->step->rank_count; i++)
        if (scope->profile->ranks[scope->step->first_rank + i].analyses & analysis)
            return true;
    return false;
}

static int refuse_absent(const struct scope *scope, const struct metric_traits *traits)
{
    if (step_has_analysis(scope, traits->analysis))
        return error_set(scope->error, "step %s had no %s", scope->step->name, traits->title);
    return error_set(scope->error, "step %s did not measure %s; add '%s' to its profile and run it again",
                     scope->step->name, traits->name, spec_analysis_name(traits->analysis));
}

/* Fails if it is only another step's. A step that counted calls and met none has a true zero. */
static int check_step(const struct scope *scope, uint32_t metric)
{
    struct profile *profile = scope->profile;
    const struct metric_traits *traits = find_known(profile->metrics[metric].name);
    if (metric == METRIC_CPU_TIME || (traits && step_has_analysis(scope, traits->analysis)))
        return 0;
    int occurs = metric_occurs(profile, scope->selection.step, metric, scope->error);
    for (uint32_t step = 0; !occurs && step < profile->step_count; step++) {
        int there = metric_occurs(profile, step, metric, scope->error);
        if (there > 0)
            error_set(scope->error, "step %s has no %s, but step %s has; choose it with --step",
                      scope->step->name, profile->metrics[metric].name, profile->steps[step].name);
        if (there)
            return -1;
    }
    return occurs < 0 ? -1 : 0;
}

int metric_choose(const struct scope *scope, const char *typed)
{
    const struct profile *profile = scope->profile;
    const char **names = POOL_NEW(scope->pool, const char *, profile->metric_count);
    for (size_t i = 0; i < profile->metric_count; i++)
        names[i] = profile->metrics[i].name;
    int chosen = choose("metric", typed, names, profile->metric_count, scope->error);
    const struct metric_traits *traits = find_known(typed);
    if (chosen < 0)
        return traits && traits->analysis ? refuse_absent(scope, traits) : -1;
    return check_step(scope, (uint32_t)chosen) < 0 ? -1 : chosen;
}
