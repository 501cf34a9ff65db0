/* Ranks spend long on no CPU at all: pushed aside by other processes, or else asleep or waiting. */
#include <math.h>

#include "report/findings/finder.h"

#define LEAST_SHARE 0.25
/* MPI's start-up sleeps for a fraction of this. */
#define LEAST_SECONDS 1.0
/* In a second of CPU time. */
#define CROWDED_PREEMPTIONS 30
/* The longest wait that one preemption is taken to explain. */
#define PREEMPTION_SECONDS 0.05

/* The mean rank's, or 0 when it is too little to speak of. */
static double time_off_cpu(const struct summary *summary)
{
    const struct usage *usage = summary->usage;
    double blocked = 0;
    for (size_t i = 0; i < summary->scope->rank_count; i++) {
        const struct profile_rank *rank = summary->scope->ranks[i];
        double active = fmax(usage->ranks[i].busy,
                             usage->ranks[i].outside + to_seconds(rank->activity_time[ACTIVITY_MPI]));
        blocked +=
            fmax(span_seconds(rank->start, rank->end) - active, 0) / (double)summary->scope->rank_count;
    }
    /* Ranks that share a core wait for it, and an MPI that sleeps waits off the CPU for the slowest rank. */
    blocked = fmin(blocked, summary->figures.idle_share * usage->elapsed);
    blocked = fmin(blocked, usage->elapsed - usage->ranks[usage->slowest].outside);
    return blocked >= LEAST_SECONDS && blocked >= LEAST_SHARE * usage->elapsed ? blocked : 0;
}

int find_crowded(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct usage *usage = summary->usage;
    double off = time_off_cpu(summary);
    if (off == 0 || usage->preemptions < CROWDED_PREEMPTIONS * usage->cpu_time ||
        usage->preemptions * PREEMPTION_SECONDS < off * usage->cores)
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
