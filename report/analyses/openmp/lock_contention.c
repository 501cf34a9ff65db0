/* Threads wait long for locks that others hold. */
#include <math.h>

#include "report/analyses/openmp/lock_sites.h"
#include "report/analyses/openmp/openmp.h"

/* With fewer at one place, the lock is a gate at which a thread rests until it is needed. */
#define LEAST_WAITS 10

int find_lock_contention(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct scope *scope = summary->scope;
    const struct lock_sites *sites = lock_sites_of(summary->scope, summary->hotspots->work);
    if (!sites)
        return -1;
    const struct lock_site *worst = nullptr;
    double time = 0, threads = 0;
    for (const struct lock_site *site = sites->rows; site < sites->rows + sites->count; site++) {
        if (site->waits < LEAST_WAITS)
            continue;
        time += site->time;
        worst = worst && worst->time >= site->time ? worst : site;
    }
    for (size_t i = 0; i < scope->rank_count; i++)
        threads += fmax(scope->ranks[i]->working_threads, 2);
    double stake = fmin(time / threads, summary->usage->elapsed);
    if (!worst || !is_worth_saying(summary, stake))
        return 0;
    finding->stake = stake;
    finding->title =
        pool_printf(pool, "Waiting for locks costs %s of the run.", say_share_of_run(summary, stake).text);
    finding->evidence =
        pool_printf(pool, "Threads waited %s times, for %s in all, at the %s.", say_count(worst->waits).text,
                    say_seconds(worst->time).text, say_lock_site(pool, worst, finding));
    finding->advice =
        "Do less while the lock is held, split it, or give each thread its own data and combine them "
        "at the end; see --view locks.";
    return 1;
}
