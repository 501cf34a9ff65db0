/* A rank with several threads spends long in code that only one of them runs. Two things must agree:
 * one thread has more work to itself than any other could have done beside it, and for that long one core is
 * busy. Less would mistake threads with different jobs, or a crowded machine, for a serial phase. */
#include <math.h>

#include "report/findings/finder.h"
#include "report/order.h"

#define LEAST_SHARE 0.15

struct by_thread {
    double most, second; /* of the threads before `thread` */
    double current;
    uint32_t thread, holder; /* `holder` has the most */
};

static void close_thread(struct by_thread *function)
{
    function->second = fmax(function->second, fmin(function->most, function->current));
    if (function->current > function->most)
        function->holder = function->thread;
    function->most = fmax(function->most, function->current);
    function->current = 0;
}

/* Values come thread by thread. What is uneven inside parallel regions is another finding. */
static void add_value(void *functions, uint32_t thread, uint32_t function, bool in_region, double seconds)
{
    if (in_region)
        return;
    struct by_thread *own = &((struct by_thread *)functions)[function];
    if (own->thread != thread)
        close_thread(own);
    own->thread = thread;
    own->current += seconds;
}

int find_serial(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct profile_rank *rank = summary->scope->ranks[summary->usage->slowest];
    const struct rank_usage *usage = &summary->usage->ranks[summary->usage->slowest];
    size_t count = summary->scope->profile->function_count, threads = rank->rows[DETAIL_THREADS].count;
    if (stake_of(summary, "omp_serial") || rank->working_threads < 2 || threads < 2 || rank->cpu_count == 1)
        return 0;
    struct by_thread *functions = POOL_NEW(pool, struct by_thread, count);
    if (each_useful_value(summary, rank, add_value, functions) < 0)
        return -1;
    double *alone = POOL_NEW(pool, double, count), *of_thread = POOL_NEW(pool, double, threads), parallel = 0;
    for (size_t i = 0; i < count; i++) {
        close_thread(&functions[i]);
        of_thread[functions[i].holder] += alone[i] =
            functions[i].second < functions[i].most / 4 ? functions[i].most - functions[i].second : 0;
        parallel += alone[i] ? 0 : functions[i].second;
    }
    const uint32_t *busiest = order_by_weight(pool, of_thread, threads);
    double serial = of_thread[busiest[0]] - of_thread[busiest[1]];
    if (usage->cores < 2 && parallel < 0.03 * serial)
        return 0;
    serial = fmin(serial, measured_seconds(rank) - usage->several_busy);
    double cores = fmax(usage->cores, 2), stake = serial * (1 - 1 / cores);
    if (serial < LEAST_SHARE * usage->outside || stake < 0.1 * as_elapsed(summary, summary->usage->cpu_time))
        return 0;
    for (size_t i = 0; i < count; i++)
        alone[i] *= functions[i].holder == busiest[0];
    uint32_t cause = (uint32_t)heaviest(alone, count);
    finding->stake = stake;
    finding->title =
        pool_printf(pool, "Serial phases cost %s of the run: one thread works while the rest wait.",
                    say_share_of_run(summary, stake).text);
    finding->evidence =
        pool_printf(pool, "Rank %u uses %.0f cores, but only one for %s; the largest part of that is %s.",
                    rank->rank, cores, say_seconds(serial).text, say_function(summary, cause, finding));
    finding->advice = "Share that code among the threads, or use more ranks with fewer threads; see --view "
                      "imbalance --over threads.";
    return 1;
}
