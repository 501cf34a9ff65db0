/* Much of the CPU time is in the kernel, even if all of MPI's, OpenMP's, I/O's and our own was. */
#include <string.h>

#include "report/findings/finder.h"

#define LEAST_SHARE 0.2

/* The heaviest call of the C library, through which system calls go. memset and its like only touch pages. */
static const struct hotspot *system_call(const struct summary *summary)
{
    const struct profile *profile = summary->scope->profile;
    const struct hotspots *hotspots = summary->hotspots;
    for (const struct hotspot *spot = hotspots->spots; spot < hotspots->spots + hotspots->count; spot++)
        if (spot->kind == WORK_COMPUTE &&
            is_system_module(profile, profile->functions[spot->function].module) &&
            !strstr(spot->name, "mem"))
            return spot;
    return nullptr;
}

int find_kernel(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct usage *usage = summary->usage;
    const double *of_kind = summary->hotspots->of_kind;
    double unexplained = usage->kernel_time - of_kind[WORK_MPI] - of_kind[WORK_IO] - of_kind[WORK_OPENMP] -
                         summary->quality.overhead;
    if (unexplained < LEAST_SHARE * usage->cpu_time || stake_of(summary, "page_faults") > 0)
        return 0;
    finding->stake = as_elapsed(summary, unexplained);
    finding->title =
        pool_printf(pool, "The kernel takes %s of the run.", say_share_of_run(summary, finding->stake).text);
    const char *fact =
        pool_printf(pool, "%s of the CPU time is system time", say_share(summary->figures.kernel_share).text);
    const struct hotspot *call = system_call(summary);
    if (of_kind[WORK_UNSAMPLED] > unexplained / 2) {
        finding->evidence = pool_printf(
            pool, "%s, much of it in processes, threads or spells between sleeps too brief to sample.", fact);
        finding->advice = "Start and wake fewer processes and threads, and give each more to do.";
    } else if (call && call->amount > unexplained / 2) {
        finding->evidence = pool_printf(pool, "%s; %s takes %s.", fact, say_spot(pool, call, finding),
                                        say_share(call->amount / usage->cpu_time).text);
        finding->advice = "Make fewer system calls, and reuse memory rather than free and map it again; "
                          "--view bottom-up shows who calls.";
    } else {
        finding->evidence =
            pool_printf(pool, "%s, and no system call stands out, which points to page faults; %s.", fact,
                        say_hotspots(summary, WORK_COMPUTE, finding));
        finding->advice = "Reuse large arrays rather than allocate them again, and try huge pages.";
    }
    return 1;
}
