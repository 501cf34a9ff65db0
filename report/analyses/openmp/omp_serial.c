/* A program with parallel regions works for long outside them, on one core. */
#include <math.h>

#include "report/analyses/openmp/openmp.h"
#include "report/analyses/openmp/parallel_regions.h"
#include "report/order.h"

/* With less, it is a serial program in which some library happens to open a region. */
#define LEAST_PARALLEL_SHARE 0.02

static double widest_team(const struct parallel_regions *regions)
{
    double threads = 0;
    for (size_t i = 0; i < regions->count; i++)
        threads = fmax(threads, parallel_region_threads(&regions->rows[i]));
    return threads;
}

/* Useful CPU seconds outside regions, for each function. */
static double *serial_work(const struct summary *summary, double *total)
{
    const struct scope *scope = summary->scope;
    const struct work *work = summary->hotspots->work;
    double *seconds = POOL_NEW(summary->pool, double, scope->profile->function_count);
    for (size_t i = 0; i < scope->profile->context_count; i++) {
        if (work[i].in_region || work_is_waiting(work[i].kind) || work[i].kind == WORK_UNSAMPLED)
            continue;
        seconds[scope->profile->contexts[work[i].charged].function] += scope->exclusive[i];
        *total += scope->exclusive[i];
    }
    return seconds;
}

int find_omp_serial(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct scope *scope = summary->scope;
    const struct parallel_regions *regions = parallel_regions_of(summary->scope, summary->hotspots->work);
    if (!regions)
        return -1;
    uint32_t cpus = scope->ranks[summary->usage->slowest]->cpu_count;
    double threads = fmin(widest_team(regions), cpus ?: INFINITY), working = 0, one_core = 0;
    const double *of_function = serial_work(summary, &working);
    /* Sleep and MPI have findings of their own, and other threads than OpenMP's may be at work. */
    for (size_t i = 0; i < scope->rank_count; i++)
        one_core += measured_seconds(scope->ranks[i]) - summary->usage->ranks[i].several_busy;
    double serial =
        fmin(regions->serial / regions->ranks, fmin(working, one_core) / (double)scope->rank_count);
    double stake = serial * (1 - 1 / threads);
    if (threads < 2 || regions->totals[OMP_PARALLEL] < LEAST_PARALLEL_SHARE * regions->life ||
        !is_worth_saying(summary, stake))
        return 0;
    uint32_t cause = (uint32_t)heaviest(of_function, scope->profile->function_count);
    finding->stake = stake;
    finding->title = pool_printf(pool, "Serial code between OpenMP regions costs %s of the run.",
                                 say_share_of_run(summary, stake).text);
    finding->evidence = pool_printf(pool, "%s works on one of its %.0f threads for %s; %s of that is in %s.",
                                    scope->rank_count > 1 ? "The mean rank" : "The program", threads,
                                    say_seconds(serial).text, say_share(of_function[cause] / working).text,
                                    say_function(summary, cause, finding));
    finding->advice = "Share that code among the threads, or use more ranks with fewer threads.";
    return 1;
}
