/* The job was killed, or is read, long after its last sign of life. Samples of CPU time cannot tell why. */
#include <string.h>

#include "common/analysis.h"
#include "report/findings/finder.h"

int find_silence(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct job_usage *job = &summary->job;
    if (!job->silence || stake_of(summary, "hung") > 0)
        return 0;
    finding->stake = job->silence;
    finding->title = pool_printf(
        pool, "Nothing was seen to run for the last %s%s.", say_seconds(job->silence).text,
        strcmp(summary->scope->profile->job.ending, "running") ? " before the job was ended" : "");
    finding->evidence = pool_printf(
        pool,
        "That is %s of its time, which the other figures leave out. What was measured used no CPU then.",
        say_share(job->silence / job->elapsed).text);
    finding->advice =
        summary->scope->analyses & ANALYSIS_WALLCLOCK
            ? "Look for a deadlock in raw system calls, such as OpenMP's; --view timeline shows the last "
              "work. A static or setuid program is not seen."
            : "Look for a deadlock, or a wait for input or storage: 'wallclock' in the profile names the "
              "call, and --view timeline shows the last work. A static or setuid program is not seen.";
    return 1;
}
