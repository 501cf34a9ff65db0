/* The job asked for cores that nothing ran on. Those that whole nodes added were not asked for. */
#include <math.h>
#include <sys/param.h>

#include "report/findings/finder.h"

#define LEAST_SHARE 0.2
/* A launch takes a moment, which is nobody's fault. */
#define LEAST_SECONDS_OUTSIDE 30

/* The cores that other steps kept busy, on average, while this one ran. */
static double cores_of_others(const struct summary *summary)
{
    const struct profile *profile = summary->scope->profile;
    const struct usage *usage = summary->usage;
    double cpu_time = 0;
    for (const struct profile_step *step = profile->steps; step < profile->steps + profile->step_count;
         step++) {
        double overlap = span_seconds(MAX(step->start, usage->start), MIN(step->end, usage->end));
        if (step != summary->scope->step && overlap > 0)
            cpu_time += to_seconds(step->cpu_time) * overlap / span_seconds(step->start, step->end);
    }
    return cpu_time / usage->elapsed;
}

/* Each rank's own, even where ranks share them: that is another finding. */
static double cores_wanted(const struct summary *summary)
{
    double cores = 0;
    for (size_t i = 0; i < summary->scope->rank_count; i++)
        cores += MAX(summary->usage->ranks[i].cores, summary->usage->ranks[i].heavy_threads);
    return cores;
}

int find_idle_cores(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct usage *usage = summary->usage;
    const struct job_usage *job = &summary->job;
    double asked = job->requested_cores;
    if (!asked || !usage->complete || usage->elapsed == 0 ||
        (usage->elapsed < 1 && usage->samples < SAMPLES_ENOUGH))
        return 0;
    double others = cores_of_others(summary), used = cores_wanted(summary),
           unused = fmax(asked - used - ceil(others - 0.25), 0);
    double outside = job->elapsed - usage->elapsed,
           cpu_outside = job->cpu_time - usage->cpu_time - others * usage->elapsed;
    double during = unused * usage->elapsed / asked;
    double besides = outside >= LEAST_SECONDS_OUTSIDE ? fmax(outside - cpu_outside / asked, 0) : 0;
    if (during + besides < LEAST_SHARE * job->elapsed)
        return 0;
    finding->stake = during + besides;
    if (during >= besides) {
        finding->title = pool_printf(pool, "%s of the %s cores that the job asked for stayed idle.",
                                     say_count(unused).text, say_count(asked).text);
        finding->evidence = pool_printf(
            pool, "Its %s rank%s used only %s core%s.", say_count(summary->scope->rank_count).text,
            plural(summary->scope->rank_count), say_count(used).text, plural(used));
        finding->advice = "Ask for fewer cores, or start more ranks or threads (check the launcher's -n and "
                          "OMP_NUM_THREADS).";
        return 1;
    }
    finding->title = pool_printf(pool, "The job's cores are idle for %s of its time, outside this step.",
                                 say_share(besides / job->elapsed).text);
    finding->evidence = pool_printf(
        pool, "For %s before and after it, on average %s of %s cores were busy.", say_seconds(outside).text,
        numeral_for_people(fmax(cpu_outside, 0) / outside, UNIT_NUMBER).text, say_count(asked).text);
    finding->advice = "Move preparation and post-processing to a smaller job; see --view steps.";
    return 1;
}
