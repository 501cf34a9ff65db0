/* Much of the CPU time is in I/O calls. */
#include "report/analyses/io/io.h"

#define LEAST_SHARE 0.15

int find_io(struct summary *summary, struct finding *finding)
{
    double in_io = summary->hotspots->of_kind[WORK_IO];
    if (in_io < LEAST_SHARE * summary->usage->cpu_time)
        return 0;
    finding->stake = as_elapsed(summary, in_io);
    /* The I/O analysis says it better, unless most of the time goes to conversions, which it does not time.
     */
    if (io_stake(summary) >= finding->stake / 2)
        return 0;
    finding->title = pool_printf(summary->pool, "I/O takes at least %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence = pool_printf(summary->pool, "%s. Waiting for the disk comes on top, as idle time.",
                                    say_hotspots(summary, WORK_IO, finding));
    finding->advice =
        "Read and write in fewer, larger pieces, keep files open, and prefer binary to formatted text.";
    return 1;
}
