/* Much of the CPU time is in the kernel, and there are enough page faults to explain it. */
#include <math.h>
#include <string.h>

#include "report/analyses/counters/counters.h"

#define LEAST_SHARE 0.15
/* The most seconds that one is taken to cost. It is a few tenths of that outside a virtual machine. */
#define FAULT_COST 4e-6

/* Where they happen, if the profile sampled them too. */
static const char *say_place(struct summary *summary, struct finding *finding)
{
    const struct profile *profile = summary->scope->profile;
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        const char *name = profile->metrics[metric].name;
        struct scope *scope = strcasestr(name, "page-faults") || strcasestr(name, "minor-faults")
                                  ? scope_in_metric(summary->scope, metric)
                                  : nullptr;
        const struct hotspots *hotspots = scope && scope->total > 0 ? hotspots_of(scope, true) : nullptr;
        if (hotspots && hotspots->count && hotspots->spots->kind != WORK_UNSAMPLED)
            return pool_printf(summary->pool, "; %s of them are in %s",
                               say_share(hotspots->spots->amount / scope->total).text,
                               say_spot(summary->pool, hotspots->spots, finding));
    }
    return "";
}

int find_page_faults(struct summary *summary, struct finding *finding)
{
    const struct counts *counts = counts_by_rank(summary->scope);
    if (!counts)
        return -1;
    const double *of_kind = summary->hotspots->of_kind;
    double faults = counts_metric(summary->scope, counts, "page_faults").value;
    double kernel = summary->usage->kernel_time - of_kind[WORK_MPI] - of_kind[WORK_IO] - of_kind[WORK_OPENMP];
    double cost = fmin(kernel, faults * FAULT_COST);
    if (isnan(faults) || cost < LEAST_SHARE * summary->usage->cpu_time || cost < kernel / 2)
        return 0;
    struct pool *pool = summary->pool;
    const char *place = say_place(summary, finding);
    finding->stake = as_elapsed(summary, cost);
    finding->title = pool_printf(pool, "Page faults take up to %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence =
        pool_printf(pool, "There are %s, and %s of the CPU time is system time%s.", say_count(faults).text,
                    say_share(summary->figures.kernel_share).text, place);
    finding->advice =
        pool_printf(pool, "Reuse large arrays rather than allocate them again, and try huge pages%s.",
                    *place ? "" : "; the profile page-faults@1000 shows where they happen");
    return 1;
}
