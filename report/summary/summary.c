#include "report/summary/summary.h"

#include <math.h>

#include "report/analysis.h"

static void split_time(struct summary *summary)
{
    const struct usage *usage = summary->usage;
    const double *of_kind = summary->hotspots->of_kind;
    struct figures *figures = &summary->figures;
    double whole = summary->core_time = usage->core_time;
    figures->compute_share = share_of(of_kind[WORK_COMPUTE], whole);
    figures->mpi_share = share_of(of_kind[WORK_MPI], whole);
    figures->io_share = share_of(of_kind[WORK_IO], whole);
    figures->openmp_share = share_of(of_kind[WORK_OPENMP], whole);
    figures->unsampled_share = share_of(of_kind[WORK_UNSAMPLED], whole);
    figures->idle_share = share_of(whole - usage->cpu_time, whole);
    figures->kernel_share = share_of(usage->kernel_time, usage->cpu_time);
}

/* POP's multiplicative model. With one thread in each rank, the thread efficiency is 1. */
static void measure_efficiency(struct summary *summary)
{
    const struct usage *usage = summary->usage;
    struct figures *figures = &summary->figures;
    double slowest = usage->ranks[usage->slowest].outside, cores = 0;
    if (!usage->complete || !(summary->quality.sampled >= SAMPLED_ENOUGH) || slowest == 0)
        return;
    for (size_t i = 0; i < summary->scope->rank_count; i++) {
        /* Its end is not known. */
        if (summary->job.silence && !summary->scope->ranks[i]->finished)
            return;
        cores += usage->ranks[i].cores;
    }
    figures->load_balance = usage->mean_outside / slowest;
    figures->communication_efficiency = slowest / fmax(usage->elapsed, slowest);
    figures->parallel_efficiency = figures->load_balance * figures->communication_efficiency;
    if (!usage->threaded)
        return;
    figures->thread_efficiency = fmin(usage->useful / cores / usage->mean_outside, 1);
    figures->parallel_efficiency *= figures->thread_efficiency;
}

static void measure_waste(struct summary *summary)
{
    const struct job_usage *job = &summary->job;
    const struct profile *profile = summary->scope->profile;
    double paid = job->requested_cores * job->elapsed, useful = job->useful;
    if (!*profile->job.scheduler && paid == 0 && !job->silence && summary->usage->complete &&
        !job_has_gpus(profile)) {
        paid = summary->core_time;
        useful = summary->usage->useful;
    }
    if (paid <= 0)
        return;
    summary->figures.efficiency = fmin(useful / paid, 1);
    summary->figures.wasted_core_hours = fmax(paid - useful, 0) / 3600;
}

static void measure_memory(struct summary *summary)
{
    const struct scope *scope = summary->scope;
    summary->largest_rank = scope->ranks[0];
    for (size_t i = 1; i < scope->rank_count; i++)
        if (scope->ranks[i]->max_rss > summary->largest_rank->max_rss)
            summary->largest_rank = scope->ranks[i];
    if (summary->largest_rank->max_rss)
        summary->figures.max_rss = (double)summary->largest_rank->max_rss;
    for (size_t i = 0; i < summary->usage->node_count; i++) {
        const struct node_usage *node = &summary->usage->nodes[i];
        double share = share_of(node->memory, (double)node->node->memory_limit);
        if (share > fmax(summary->figures.memory_share, 0)) {
            summary->figures.memory_share = share;
            summary->fullest_node = node;
        }
    }
}

static const char *verdict_of(const struct summary *summary)
{
    struct pool *pool = summary->pool;
    if (summary->usage->pauses.reasons && summary->usage->elapsed == 0)
        return pauses_verdict(pool, &summary->usage->pauses);
    if (summary->finding_count && summary->findings[0].stake > 0)
        return summary->findings[0].title;
    double samples = summary->quality.samples;
    bool mostly_seen = summary->quality.sampled >= SAMPLED_ENOUGH;
    bool brief = !(summary->usage->cpu_time * summary->quality.asked_rate >= SAMPLES_ENOUGH);
    if (samples < SAMPLES_ENOUGH && (brief || mostly_seen))
        return pool_printf(pool, "Too little CPU time to judge: %s, with %s sample%s.",
                           say_seconds(summary->usage->cpu_time).text, say_count(samples).text,
                           plural(samples));
    const struct hotspot *top = hotspot_of_kind(summary->hotspots, WORK_COMPUTE);
    if (!top || !mostly_seen)
        return pool_printf(pool, "Too little was seen to judge: %s of the CPU time was sampled.",
                           say_share(summary->quality.sampled).text);
    const char *opening = job_has_gpus(summary->scope->profile) ? "No major loss on the CPUs"
                          : summary->usage->complete            ? "No major loss found"
                                                                : "No major loss in these ranks";
    return pool_printf(pool, "%s; the top hotspot is %s, with %s of the CPU time.", opening,
                       hotspot_label(pool, top, LABEL_WIDTH),
                       say_share(top->amount / summary->scope->total).text);
}

struct summary *summary_of(struct scope *scope)
{
    struct summary *summary = POOL_NEW(scope->pool, struct summary, 1);
    summary->scope = scope;
    summary->pool = scope->pool;
    summary->usage = usage_of(scope);
    summary->hotspots = summary->usage ? hotspots_of(scope, true) : nullptr;
    if (!summary->hotspots)
        return nullptr;
    summary->job = job_usage_of(scope->profile);
    summary->quality = quality_of(scope);
    quality_add_uncounted(scope, true, &summary->quality);

#define UNKNOWN(name, unit) summary->figures.name = NAN;
    FIGURES(UNKNOWN)
#undef UNKNOWN
    summary->figures.elapsed = summary->usage->pauses.span;
    summary->figures.cpu_time = summary->usage->cpu_time;
    summary->figures.ranks = (double)scope->rank_count;
    summary->figures.nodes = (double)summary->usage->node_count;
    split_time(summary);
    measure_efficiency(summary);
    measure_waste(summary);
    measure_memory(summary);
    if (findings_collect(summary) < 0 || analyses_collect(summary) < 0)
        return nullptr;
    summary->verdict = verdict_of(summary);
    return summary;
}
