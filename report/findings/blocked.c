/* One rank or all spend long on no CPU at all: pushed aside by other processes, or else asleep or waiting. */
#include <math.h>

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
    return fmax(span_seconds(rank->start, rank->end) - active, 0);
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
    blocked /= (double)summary->scope->rank_count;
    /* Ranks that share a core wait for it, and an MPI that sleeps waits off the CPU for the slowest rank. */
    blocked = fmin(blocked, summary->figures.idle_share * usage->elapsed);
    blocked = fmin(blocked, usage->elapsed - usage->ranks[usage->slowest].outside);
    return is_long(summary, blocked) ? blocked : 0;
}

/* Such as the one rank that writes the output. The others spin in MPI, which is then only a symptom. */
int find_stalled_rank(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct scope *scope = summary->scope;
    if (scope->rank_count < 2)
        return 0;
    double *off = POOL_NEW(pool, double, scope->rank_count), all_off = 0,
           others = (double)scope->rank_count - 1;
    for (size_t i = 0; i < scope->rank_count; i++)
        all_off += off[i] = rank_off_cpu(summary, i);
    size_t stalled = heaviest(off, scope->rank_count);
    const struct profile_rank *rank = scope->ranks[stalled];
    double own_mpi = to_seconds(rank->activity_time[ACTIVITY_MPI]);
    double others_mpi = (summary->usage->mpi_time - own_mpi) / others;
    double stake = fmin(off[stalled] - (all_off - off[stalled]) / others,
                        others_mpi - own_mpi - stake_of(summary, "imbalance"));
    if (!is_long(summary, stake))
        return 0;
    finding->stake = stake;
    finding->title =
        pool_printf(pool, "Rank %u is off the CPU for %s of the run, while the others wait in MPI.",
                    rank->rank, say_share_of_run(summary, stake).text);
    finding->evidence = pool_printf(
        pool, "On %s it spends %s asleep, waiting for files or pushed aside, and the others %s in MPI; %s.",
        text_cut(pool, scope->profile->nodes[rank->node].name, LABEL_WIDTH), say_seconds(off[stalled]).text,
        say_seconds(others_mpi).text, say_hotspots(summary, WORK_MPI, finding));
    finding->advice =
        pool_printf(pool,
                    "Look at what rank %u does before that call, and share or overlap its input "
                    "and output; --view timeline --rank %u shows when.",
                    rank->rank, rank->rank);
    return 1;
}

int find_crowded(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct usage *usage = summary->usage;
    double off = time_off_cpu(summary);
    if (off == 0 || usage->preemptions < CROWDED_PREEMPTIONS * usage->cpu_time ||
        fmin(usage->preemptions * PREEMPTION_SECONDS, COMPETITORS * usage->cpu_time) < off * usage->cores)
        return 0;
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

int find_blocked(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    double blocked = time_off_cpu(summary);
    if (blocked == 0 || stake_of(summary, "crowded") > 0)
        return 0;
    finding->stake = blocked;
    finding->title = pool_printf(pool, "The program is blocked, and its cores idle, for %s of the run.",
                                 say_share_of_run(summary, blocked).text);
    finding->evidence = pool_printf(
        pool, "A rank spends %s on no CPU: asleep, or waiting for files, the network or another process.",
        say_seconds(blocked).text);
    finding->advice = "--view timeline shows when. Samples of CPU time cannot see where; look at what the "
                      "program does at those times.";
    return 1;
}
