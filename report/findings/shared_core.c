/* More busy threads than the CPUs that they may run on. Affinity says that they could collide, and
 * preemptions that they did. */
#include <math.h>

#include "report/findings/finder.h"
#include "report/keys.h"

/* In a second of CPU time. Two threads on one core reach forty or more, and a thread alone a few. */
#define LEAST_PREEMPTIONS 15

struct crowd {
    const struct node_usage *node;
    const struct profile_rank *rank; /* the first of them */
    double ranks, threads, cpus, cpu_time, preemptions;
};

static double loss_of(const struct crowd *crowd)
{
    if (!crowd->cpus || crowd->threads <= crowd->cpus ||
        crowd->preemptions < LEAST_PREEMPTIONS * crowd->cpu_time)
        return 0;
    return crowd->cpu_time / crowd->cpus - crowd->cpu_time / crowd->threads;
}

static void join(struct crowd *crowd, const struct profile_rank *rank, const struct rank_usage *usage)
{
    crowd->rank = crowd->rank ?: rank;
    crowd->ranks++;
    crowd->threads += usage->heavy_threads;
    crowd->cpu_time += to_seconds(rank->cpu_time);
    crowd->preemptions += (double)rank->preemptions;
}

static void keep_worse(struct crowd *worst, const struct crowd *crowd)
{
    if (loss_of(crowd) > loss_of(worst))
        *worst = *crowd;
}

/* Threads collide within a rank, among ranks with the same CPUs, or over the node. */
static void examine_node(const struct summary *summary, const struct node_usage *node, struct crowd *worst)
{
    struct pool *pool = pool_create();
    struct keys sets = {.pool = pool};
    struct crowd all = {.node = node, .cpus = node->cpus},
                 *alike = POOL_NEW(pool, struct crowd, node->member_count);
    for (size_t i = 0; i < node->member_count; i++) {
        const struct profile_rank *rank = summary->scope->ranks[node->members[i]];
        const struct rank_usage *usage = &summary->usage->ranks[node->members[i]];
        /* A rank that mostly sleeps is in nobody's way. */
        if (to_seconds(rank->cpu_time) < 0.25 * node->cpu_time / (double)node->member_count)
            continue;
        struct crowd own = {.node = node, .cpus = usage->heavy_cpus};
        struct crowd *same = &alike[keys_number(&sets, (struct key){.text = rank->cpus})];
        same->node = node;
        same->cpus = rank->cpu_count;
        join(&own, rank, usage);
        join(same, rank, usage);
        join(&all, rank, usage);
        keep_worse(worst, &own);
    }
    for (size_t i = 0; i < sets.count; i++)
        keep_worse(worst, &alike[i]);
    keep_worse(worst, &all);
    pool_free(pool);
}

int find_shared_core(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    struct crowd worst = {};
    for (size_t i = 0; i < summary->usage->node_count; i++)
        examine_node(summary, &summary->usage->nodes[i], &worst);
    if (!worst.rank || loss_of(&worst) < 0.1 * as_elapsed(summary, summary->usage->cpu_time))
        return 0;
    const char *who = worst.ranks == 1 ? pool_printf(pool, "threads of rank %u", worst.rank->rank)
                      : worst.threads == worst.ranks
                          ? "ranks"
                          : pool_printf(pool, "threads of %.0f ranks", worst.ranks);
    finding->stake = fmin(loss_of(&worst), summary->usage->elapsed);
    finding->title =
        pool_printf(pool, "%.0f busy %s share %.0f core%s, which costs %s of the run.", worst.threads, who,
                    worst.cpus, plural(worst.cpus), say_share_of_run(summary, finding->stake).text);
    finding->evidence =
        pool_printf(pool,
                    "On %s their affinity allows no more, and they were preempted %s times in each "
                    "second of CPU time.",
                    text_cut(pool, worst.node->node->name, LABEL_WIDTH),
                    say_count(worst.preemptions / worst.cpu_time).text);
    finding->advice =
        worst.threads == worst.ranks
            ? "Start no more ranks than there are cores, and check the binding (--cpu-bind, --bind-to)."
            : "Give each thread a core (srun -c, mpirun --map-by slot:PE=N, OMP_PLACES), or run fewer "
              "threads; --view threads shows where they are bound.";
    return 1;
}
