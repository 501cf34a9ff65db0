/* One rank or all spend long on no CPU at all: pushed aside by other processes, or else asleep or waiting.
 * Samples leave which of the two to a guess; the wallclock analysis measures it, and names the call. */
#include <math.h>

#include "report/analyses/io/io.h"
#include "report/analyses/wallclock/stall.h"
#include "report/analyses/wallclock/waits.h"
#include "report/findings/finder.h"
#include "report/order.h"

#define LEAST_SHARE 0.25
/* MPI's start-up sleeps for a fraction of this. */
#define LEAST_SECONDS 1.0
/* In a second of CPU time. */
#define CROWDED_PREEMPTIONS 30
/* The longest wait that one preemption is taken to explain. */
#define PREEMPTION_SECONDS 0.05
/* The most processes that are taken to compete for a core. A sleeper's few moments can be preempted often. */
#define COMPETITORS 20

static double rank_off_cpu(const struct summary *summary, size_t index)
{
    const struct profile_rank *rank = summary->scope->ranks[index];
    const struct rank_usage *usage = &summary->usage->ranks[index];
    double active = fmax(usage->busy, usage->outside + to_seconds(rank->activity_time[ACTIVITY_MPI]));
    return fmax(measured_seconds(rank) - active, 0);
}

static bool is_long(const struct summary *summary, double seconds)
{
    return seconds >= LEAST_SECONDS && seconds >= LEAST_SHARE * summary->usage->elapsed;
}

/* The mean rank's, or 0 when it is too little to speak of. */
static double time_off_cpu(const struct summary *summary)
{
    const struct usage *usage = summary->usage;
    double blocked = -stake_of(summary, "stalled_rank");
    for (size_t i = 0; i < summary->scope->rank_count; i++)
        blocked += rank_off_cpu(summary, i);
    blocked = blocked / (double)summary->scope->rank_count - stake_of(summary, "hung");
    /* Ranks that share a core wait for it, and an MPI that sleeps waits off the CPU for the slowest rank. */
    blocked = fmin(blocked, summary->figures.idle_share * usage->elapsed);
    blocked = fmin(blocked, usage->elapsed - usage->ranks[usage->slowest].outside);
    return is_long(summary, blocked) ? blocked : 0;
}

static void guess_stall(const struct summary *summary, struct stall *stall)
{
    const struct scope *scope = summary->scope;
    double *off = POOL_NEW(summary->pool, double, scope->rank_count), all_off = 0;
    for (size_t i = 0; i < scope->rank_count; i++)
        all_off += off[i] = rank_off_cpu(summary, i);
    size_t stalled = heaviest(off, scope->rank_count);
    *stall = (struct stall){.rank = scope->ranks[stalled],
                            .off = off[stalled],
                            .all_off = all_off,
                            .mpi = to_seconds(scope->ranks[stalled]->activity_time[ACTIVITY_MPI]),
                            .all_mpi = summary->usage->mpi_time};
}

/* Such as the one rank that writes the output. The others wait in MPI, which is then only a symptom. */
int find_stalled_rank(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct scope *scope = summary->scope;
    struct stall stall = {};
    if (scope->rank_count < 2)
        return 0;
    if (!has_waits(scope))
        guess_stall(summary, &stall);
    else if (measure_stall(summary->scope, &stall, finding) < 0)
        return -1;
    if (!stall.rank)
        return 0;
    const struct profile_rank *rank = stall.rank;
    double others = (double)scope->rank_count - 1, others_mpi = (stall.all_mpi - stall.mpi) / others;
    /* One thread may be blocked while the rest work. */
    double off = fmin(stall.off, rank_off_cpu(summary, scope_index_of(scope, rank)));
    double excess = fmin(off, stall.off - (stall.all_off - stall.off) / others);
    double stake =
        fmin(excess, others_mpi - stall.mpi - stake_of(summary, "imbalance")) - stake_of(summary, "hung");
    if (!is_long(summary, stake))
        return 0;
    finding->stake = stake;
    finding->title =
        pool_printf(pool, "Rank %u is off the CPU for %s of the run, while the others wait in MPI.",
                    rank->rank, say_share_of_run(summary, stake).text);
    finding->evidence = pool_printf(
        pool, "On %s it spends %s %s, and the others %s in MPI; %s.",
        text_cut(pool, scope->profile->nodes[rank->node].name, LABEL_WIDTH), say_seconds(off).text,
        stall.places ? "blocked" : "asleep, waiting for files or pushed aside", say_seconds(others_mpi).text,
        stall.places ?: say_hotspots(summary, WORK_MPI, finding));
    finding->advice =
        stall.places
            ? pool_printf(pool, "%s See --view waits --rank %u.", stall.advice, rank->rank)
            : pool_printf(pool,
                          "Look at what rank %u does before that call, and share or overlap its input "
                          "and output; --view timeline --rank %u shows when.",
                          rank->rank, rank->rank);
    return 1;
}

/* How much of `off` other processes took, or -1. */
static double time_crowded_out(const struct summary *summary, double off)
{
    const struct usage *usage = summary->usage;
    if (off == 0)
        return 0;
    if (!has_waits(summary->scope)) {
        bool is_explained = usage->preemptions >= CROWDED_PREEMPTIONS * usage->cpu_time &&
                            fmin(usage->preemptions * PREEMPTION_SECONDS, COMPETITORS * usage->cpu_time) >=
                                off * usage->cores;
        return is_explained ? off : 0;
    }
    const struct scope *preempted = scope_in_named(summary->scope, "preempted_time");
    double threads = 0;
    for (size_t i = 0; i < summary->scope->rank_count; i++)
        threads += fmax(usage->ranks[i].heavy_threads, 1);
    return preempted ? fmin(off, preempted->total / threads) : -1;
}

int find_crowded(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct usage *usage = summary->usage;
    double off = time_crowded_out(summary, time_off_cpu(summary));
    if (!is_long(summary, off))
        return off < 0 ? -1 : 0;
    finding->stake = off;
    finding->title = pool_printf(
        pool, "The program is off the CPU for %s of the run, and other processes compete for its cores.",
        say_share_of_run(summary, off).text);
    finding->evidence = pool_printf(pool, "It was preempted %s times in each second of CPU time.",
                                    say_count(usage->preemptions / usage->cpu_time).text);
    finding->advice =
        "Run it on cores of its own before you trust its elapsed time, its waiting or its efficiencies.";
    return 1;
}

static int name_wait(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct waits *waits = waits_of(summary->scope, "blocked_time", true);
    if (!waits)
        return -1;
    double all = finding->stake * (double)summary->scope->rank_count;
    const struct hotspot *cause = likely_cause(waits, CAUSE_SHARE * all);
    if (cause && cause->caller)
        finding->title = pool_printf(pool, "The program is blocked for %s of the run, %s in %s.",
                                     say_share_of_run(summary, finding->stake).text,
                                     cause->amount > all / 2 ? "mostly" : "much of it",
                                     hotspot_label(pool, cause, LABEL_WIDTH));
    if (waits->scope->total < CAUSE_SHARE * all) {
        finding->advice =
            "It waits for processes that were not measured; see --view top-down --metric idle_time.";
        return 1;
    }
    finding->evidence = pool_printf(pool, "A rank spends %s on no CPU. Summed over threads and ranks: %s.",
                                    say_seconds(finding->stake).text, say_waits(pool, waits, cause, finding));
    finding->advice =
        pool_printf(pool, "%s See --view waits.", wait_kind_of(cause ?: waits->places->spots)->advice);
    return 1;
}

int find_blocked(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    double off = time_off_cpu(summary), crowded = time_crowded_out(summary, off), blocked = off - crowded;
    if (crowded < 0 || !is_long(summary, blocked) || io_stake(summary) >= blocked / 2)
        return crowded < 0 ? -1 : 0;
    finding->stake = blocked;
    finding->title = pool_printf(pool, "The program is blocked, and its cores idle, for %s of the run.",
                                 say_share_of_run(summary, blocked).text);
    finding->evidence = pool_printf(
        pool, "A rank spends %s on no CPU: asleep, or waiting for files, the network or another process.",
        say_seconds(blocked).text);
    finding->advice = "--view timeline shows when. Samples of CPU time cannot see where; add 'wallclock' to "
                      "the profile for that.";
    return has_waits(summary->scope) ? name_wait(summary, finding) : 1;
}
