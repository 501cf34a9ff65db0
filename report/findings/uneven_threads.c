/* Inside OpenMP's parallel regions some threads have more to do. This holds whether the others spin or sleep.
 */
#include <math.h>

#include "report/findings/finder.h"
#include "report/order.h"

/* Of the busiest thread's useful time. */
#define LEAST_SAVING 0.1

struct regions {
    double *of_thread;
    double *excess; /* for each function: the busiest thread's time less the mean thread's */
    uint32_t busiest;
    double team;
};

static void add_to_thread(void *argument, uint32_t thread, uint32_t, bool in_region, double seconds)
{
    ((struct regions *)argument)->of_thread[thread] += in_region ? seconds : 0;
}

static void add_to_excess(void *argument, uint32_t thread, uint32_t function, bool in_region, double seconds)
{
    struct regions *regions = argument;
    if (in_region)
        regions->excess[function] += seconds * ((thread == regions->busiest) - 1 / regions->team);
}

int find_uneven_threads(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct profile_rank *rank = summary->scope->ranks[summary->usage->slowest];
    const struct rank_usage *usage = &summary->usage->ranks[summary->usage->slowest];
    size_t threads = rank->rows[DETAIL_THREADS].count, functions = summary->scope->profile->function_count;
    if (stake_of(summary, "omp_imbalance") || usage->cores < 2 || !threads)
        return 0;
    struct regions regions = {.of_thread = POOL_NEW(pool, double, threads), .team = usage->cores};
    if (each_useful_value(summary, rank, add_to_thread, &regions) < 0)
        return -1;
    double mean = 0;
    for (size_t i = 0; i < threads; i++)
        mean += regions.of_thread[i] / regions.team;
    regions.busiest = (uint32_t)heaviest(regions.of_thread, threads);
    double most = regions.of_thread[regions.busiest];
    if (most - mean < fmax(LEAST_SAVING * usage->outside, usage_noise(summary->usage, mean, regions.team)))
        return 0;
    regions.excess = POOL_NEW(pool, double, functions);
    if (each_useful_value(summary, rank, add_to_excess, &regions) < 0)
        return -1;
    finding->stake = most - mean;
    finding->title = pool_printf(pool, "Uneven work among OpenMP threads costs %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence =
        pool_printf(pool,
                    "In parallel regions thread %u of rank %u works for %s and the mean of %.0f threads for "
                    "%s; its largest excess is in %s.",
                    regions.busiest, rank->rank, say_seconds(most).text, regions.team, say_seconds(mean).text,
                    say_function(summary, (uint32_t)heaviest(regions.excess, functions), finding));
    finding->advice = "Try schedule(dynamic) or schedule(guided) there; --view imbalance --over threads "
                      "lists what is uneven.";
    return 1;
}
