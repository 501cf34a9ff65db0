#include "report/usage.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/rankset.h"
#include "common/raw.h"
#include "report/keys.h"
#include "report/work.h"

/* A number of busy cores counts as used once it was reached for this share of a rank's life. */
#define PEAK_SHARE 0.02
#define HEAVY_SHARE 0.25
#define CPU_LIMIT (64 * RAW_CPU_WORDS)
/* Ending a job takes the scheduler a moment. */
#define LEAST_SILENCE_SECONDS 3
#define LEAST_SILENCE_SHARE 0.1
/* Of the main step's CPU time: what a job's other steps may use if it is to stand for them. */
#define MINOR_STEPS_SHARE 0.05

double useful_seconds(uint64_t cpu_time, const uint64_t activity_time[ACTIVITY_COUNT])
{
    double waiting = (double)activity_time[ACTIVITY_MPI] + (double)activity_time[ACTIVITY_OPENMP];
    return to_seconds(fmax((double)cpu_time - waiting, 0));
}

bool step_is_complete(const struct profile_step *step)
{
    if (step->lost_count || step->rank_count < step->size)
        return false;
    return step->size || (!*step->selection && !step->by_node);
}

bool job_has_gpus(const struct profile *profile)
{
    bool any = profile->job.gpus;
    for (size_t i = 0; i < profile->node_count; i++)
        any |= profile->nodes[i].gpus > 0;
    return any;
}

double usage_noise(const struct usage *usage, double mean, double members)
{
    double period = usage->cpu_time / fmax(usage->samples, 1);
    return sqrt(mean * period) * sqrt(2 * log(fmax(members, 2))) + period;
}

static void read_busy(const struct profile_rank *rank, const struct profile_details *details, bool openmp,
                      struct rank_usage *usage)
{
    double elapsed = measured_seconds(rank), at_least = 0;
    for (size_t i = details->busy_count; i-- > 0 && details->busy[i].cores > 1;) {
        at_least += to_seconds(details->busy[i].elapsed);
        if (at_least >= PEAK_SHARE * elapsed)
            usage->cores = MAX(usage->cores, details->busy[i].cores);
    }
    usage->several_busy = at_least;
    usage->busy = at_least +
                  (details->busy_count && details->busy->cores == 1 ? to_seconds(details->busy->elapsed) : 0);
    /* An OpenMP thread holds its core while it waits, and other threads may only be helpers. */
    if (openmp)
        usage->cores = rank->working_threads;
    usage->cores = MAX(usage->cores, (uint32_t)ceil(to_seconds(rank->cpu_time) / fmax(elapsed, 0.1) - 0.1));
    usage->cores = MIN(usage->cores, rank->working_threads);
    if (rank->cpu_count)
        usage->cores = MIN(usage->cores, rank->cpu_count);
}

static void read_threads(const struct profile_details *details, struct rank_usage *usage)
{
    uint64_t busiest = 0, most_mpi = 0;
    double caller_outside = 0;
    usage->outside = 0;
    for (const struct profile_thread *t = details->threads; t < details->threads + details->thread_count;
         t++) {
        busiest = MAX(busiest, t->cpu_time);
        usage->outside = fmax(usage->outside, useful_seconds(t->cpu_time, t->activity_time));
        if (t->activity_time[ACTIVITY_MPI] > most_mpi) {
            most_mpi = t->activity_time[ACTIVITY_MPI];
            caller_outside = span_seconds(most_mpi, t->cpu_time);
        }
    }
    /* Threads and processes that ran one after another add up. */
    usage->outside = fmax(fmax(usage->outside, caller_outside), usage->useful / usage->cores);

    uint32_t width[CPU_LIMIT] = {}, cpus = 0;
    usage->heavy_threads = 0;
    for (const struct profile_thread *t = details->threads; t < details->threads + details->thread_count;
         t++) {
        if ((double)t->cpu_time < HEAVY_SHARE * (double)busiest)
            continue;
        usage->heavy_threads++;
        uint32_t *known = &width[t->first_cpu % CPU_LIMIT], count = t->cpu_count ? t->cpu_count : CPU_LIMIT;
        cpus += MAX(*known, count) - *known;
        *known = MAX(*known, count);
    }
    usage->heavy_cpus = usage->heavy_cpus ? MIN(usage->heavy_cpus, cpus) : cpus;
}

static int measure_ranks(struct scope *scope, struct usage *usage)
{
    struct profile *profile = scope->profile;
    bool openmp = work_uses_openmp(profile, scope->inclusive);
    usage->ranks = POOL_NEW(scope->pool, struct rank_usage, scope->rank_count);
    for (size_t i = 0; i < profile->rank_count; i++) {
        const struct profile_rank *rank = &profile->ranks[profile->reading_order[i]];
        size_t index = scope_index_of(scope, rank);
        if (index == SIZE_MAX)
            continue;
        double useful = useful_seconds(rank->cpu_time, rank->activity_time);
        usage->ranks[index] = (struct rank_usage){.useful = useful,
                                                  .outside = useful,
                                                  .busy = to_seconds(rank->cpu_time),
                                                  .cores = 1,
                                                  .heavy_threads = 1,
                                                  .heavy_cpus = rank->cpu_count};
        if (rank->working_threads < 2)
            continue;
        struct profile_details details;
        if (profile_read_rank(profile, profile->reading_order[i], READ_THREADS | READ_BUSY, &details,
                              scope->error) < 0)
            return -1;
        read_busy(rank, &details, openmp, &usage->ranks[index]);
        read_threads(&details, &usage->ranks[index]);
    }
    return 0;
}

struct cpu_mask {
    uint64_t words[RAW_CPU_WORDS];
};

/* The few distinct texts of CPU sets, each parsed once. */
struct cpu_sets {
    struct keys texts;
    struct cpu_mask *masks;
    size_t count;
};

static const struct cpu_mask *mask_of(struct cpu_sets *sets, const char *cpus)
{
    uint32_t number = keys_number(&sets->texts, (struct key){.text = cpus});
    if (number == sets->count) {
        struct cpu_mask mask = {};
        for (uint32_t cpu = 0; *cpus && cpu < CPU_LIMIT; cpu++)
            mask.words[cpu / 64] |= (uint64_t)rankset_contains(cpus, cpu) << cpu % 64;
        *POOL_APPEND(sets->texts.pool, sets->masks, sets->count) = mask;
    }
    return &sets->masks[number];
}

static void measure_node(const struct scope *scope, const struct usage *usage, struct cpu_sets *sets,
                         struct node_usage *node)
{
    struct cpu_mask all = {};
    bool known = true;
    for (size_t i = 0; i < node->member_count; i++) {
        const struct profile_rank *rank = scope->ranks[node->members[i]];
        const struct cpu_mask *mask = mask_of(sets, rank->cpus);
        for (size_t word = 0; word < RAW_CPU_WORDS; word++)
            all.words[word] |= mask->words[word];
        known &= *rank->cpus != '\0';
        node->cores += usage->ranks[node->members[i]].cores;
        node->useful += usage->ranks[node->members[i]].useful;
        node->cpu_time += to_seconds(rank->cpu_time);
        node->mpi_time += to_seconds(rank->activity_time[ACTIVITY_MPI]);
        node->memory += (double)rank->max_rss;
    }
    for (size_t word = 0; known && word < RAW_CPU_WORDS; word++)
        node->cpus += (uint32_t)__builtin_popcountll(all.words[word]);
    if (node->cpus)
        node->cores = MIN(node->cores, node->cpus);
}

static void measure_nodes(struct scope *scope, struct usage *usage)
{
    const struct profile *profile = scope->profile;
    usage->nodes = POOL_NEW(scope->pool, struct node_usage, profile->node_count);
    for (size_t i = 0; i < scope->rank_count; i++) {
        struct node_usage *node = &usage->nodes[scope->ranks[i]->node];
        *POOL_APPEND(scope->pool, node->members, node->member_count) = i;
    }
    struct cpu_sets sets = {.texts.pool = scope->pool};
    for (size_t i = 0; i < profile->node_count; i++) {
        if (!usage->nodes[i].member_count)
            continue;
        struct node_usage *node = &usage->nodes[usage->node_count++];
        *node = usage->nodes[i];
        node->node = &profile->nodes[i];
        measure_node(scope, usage, &sets, node);
        usage->cores += node->cores;
        usage->useful += node->useful;
        usage->cpu_time += node->cpu_time;
        usage->mpi_time += node->mpi_time;
    }
}

static double core_time_of(const struct scope *scope, const struct usage *usage)
{
    double cores = 0, paused = 0;
    for (size_t i = 0; i < scope->rank_count; i++) {
        cores += usage->ranks[i].cores;
        paused += usage->ranks[i].cores * pauses_excess_of(&usage->pauses, scope->ranks[i]);
    }
    /* Ranks can share their cores. */
    return fmax(usage->cores * (usage->elapsed - paused / fmax(cores, 1)), usage->cpu_time);
}

struct usage *usage_of(struct scope *scope)
{
    struct usage *usage = POOL_NEW(scope->pool, struct usage, 1);
    if (measure_ranks(scope, usage) < 0)
        return nullptr;
    measure_nodes(scope, usage);
    usage->start = UINT64_MAX;
    for (size_t i = 0; i < scope->rank_count; i++) {
        const struct profile_rank *rank = scope->ranks[i];
        usage->start = MIN(usage->start, rank->start);
        usage->end = MAX(usage->end, rank->end);
        usage->kernel_time += to_seconds(rank->kernel_time);
        usage->samples += (double)rank->samples;
        usage->preemptions += (double)rank->preemptions;
        usage->threaded |= usage->ranks[i].cores > 1;
        usage->mean_outside += usage->ranks[i].outside / (double)scope->rank_count;
        if (usage->ranks[i].outside > usage->ranks[usage->slowest].outside)
            usage->slowest = i;
    }
    usage->pauses = pauses_of(scope->ranks, scope->rank_count);
    usage->elapsed = usage->pauses.measured;
    usage->core_time = core_time_of(scope, usage);
    usage->complete = step_is_complete(scope->step) && scope->rank_count == scope->step->rank_count &&
                      usage->pauses.are_alike;
    return usage;
}

/* The job's start is that of its last attempt. */
static double seconds_between_attempts(const struct profile *profile)
{
    double seconds = 0;
    uint64_t reached = 0;
    for (const struct profile_step *step = profile->steps; step < profile->steps + profile->step_count;
         step++) {
        if (step->rank_count && reached && reached < profile->job.start)
            seconds += span_seconds(reached, step->start);
        reached = MAX(reached, step->end);
    }
    return seconds;
}

static bool is_cut_short(const struct profile *profile)
{
    const char *ending = profile->job.ending;
    bool unfinished = false;
    for (size_t i = 0; i < profile->rank_count; i++)
        unfinished |= !profile->ranks[i].finished;
    return unfinished && *ending && strcmp(ending, "completed") != 0 && !strstr(ending, "exit status");
}

/* Each step has pauses of its own, so a job's measured time is known only where one step is all that matters.
 * Returns whether it is. */
static bool leave_out_pauses(const struct profile *profile, struct job_usage *job)
{
    double paused_cpu_time = 0;
    size_t paused_ranks = 0;
    for (size_t i = 0; i < profile->rank_count; i++) {
        paused_cpu_time += to_seconds(profile->ranks[i].paused_cpu_time);
        paused_ranks += (profile->ranks[i].paused_by & RAW_PAUSED) != 0;
    }
    if (!paused_ranks)
        return true;
    const struct profile_step *step = &profile->steps[main_step(profile)];
    struct pauses pauses = pauses_of_step(profile, step);
    double own = to_seconds(step->cpu_time), others = job->cpu_time - own + paused_cpu_time - pauses.cpu_time;
    if (!pauses.are_alike || own == 0 || others > MINOR_STEPS_SHARE * own)
        return false;
    bool is_alone = pauses.reasons && paused_ranks <= step->rank_count;
    job->paused =
        is_alone ? pauses.span - pauses.measured : fmax(job->elapsed - job->silence - pauses.measured, 0);
    job->elapsed -= job->paused;
    return true;
}

struct job_usage job_usage_of(const struct profile *profile)
{
    struct job_usage job = {.start = UINT64_MAX};
    bool ends_paused = false;
    for (const struct profile_rank *rank = profile->ranks; rank < profile->ranks + profile->rank_count;
         rank++) {
        job.start = MIN(job.start, rank->start);
        ends_paused = rank->end >= job.end ? rank->paused_by & RAW_PAUSED_AT_END : ends_paused;
        job.end = MAX(job.end, rank->end);
        job.cpu_time += to_seconds(rank->cpu_time);
        job.useful += useful_seconds(rank->cpu_time, rank->activity_time);
        job.max_rss = fmax(job.max_rss, (double)rank->max_rss);
    }
    job.elapsed = span_seconds(job.start, job.end) - seconds_between_attempts(profile);
    double silence = span_seconds(job.end, profile->job.end);
    if (silence >= fmax(LEAST_SILENCE_SECONDS, LEAST_SILENCE_SHARE * job.elapsed) && !ends_paused &&
        is_cut_short(profile))
        job.silence = silence;
    job.elapsed += job.silence;

    /* A note means that something was not measured. */
    bool all_seen =
        leave_out_pauses(profile, &job) && !job_has_gpus(profile) && !profile->note_count && !job.silence;
    for (size_t i = 0; i < profile->step_count; i++)
        all_seen &= profile->steps[i].rank_count && step_is_complete(&profile->steps[i]);
    double on_nodes = 0;
    for (size_t i = 0; i < profile->node_count; i++) {
        all_seen &= !profile->nodes[i].missing;
        on_nodes += profile->nodes[i].requested_cores;
    }
    job.requested_cores = !all_seen                      ? 0
                          : profile->job.requested_cores ? profile->job.requested_cores
                                                         : on_nodes;
    return job;
}
