#include "report/analyses/openmp/openmp.h"

#include "common/raw.h"
#include "report/analyses/openmp/lock_sites.h"
#include "report/analyses/openmp/parallel_regions.h"

/* Of the cores' time. Every MPI library's own threads meet at a lock now and then. */
#define NOTABLE_SHARE 0.02

static int line_on_locks(const struct summary *summary, const char **text)
{
    const struct lock_sites *sites = lock_sites_of(summary->scope, summary->hotspots->work);
    if (!sites)
        return -1;
    struct numeral time = say_seconds(sites->time);
    if (!sites->worst)
        *text = "no parallel regions, and no waiting for locks";
    else if (sites->time < NOTABLE_SHARE * summary->usage->core_time)
        *text =
            pool_printf(summary->pool, "no parallel regions, and little waiting for locks (%s)", time.text);
    else
        *text = pool_printf(summary->pool, "no regions; %s waiting for locks, most at the %s", time.text,
                            say_lock_site(summary->pool, sites->worst, nullptr));
    return 0;
}

static bool lacked_room(const struct scope *scope)
{
    for (size_t i = 0; i < scope->rank_count; i++)
        if (scope->ranks[i]->troubles & (RAW_TROUBLE_BUDGET | RAW_TROUBLE_DISK_FULL))
            return true;
    return false;
}

static int line(const struct summary *summary, const char **text)
{
    const struct parallel_regions *regions = parallel_regions_of(summary->scope, summary->hotspots->work);
    if (!regions)
        return -1;
    const double *totals = regions->totals;
    double whole = omp_thread_time(totals);
    if (!(whole > 0) && lacked_room(summary->scope)) {
        *text = "no parallel region was recorded, but the raw file was full";
        return 0;
    }
    if (!(whole > 0))
        return line_on_locks(summary, text);
    *text =
        pool_printf(summary->pool,
                    "serial %s of the run; in %s region%s: work %s, imbalance %s, other waiting %s, locks %s",
                    say_share(share_of(regions->serial, regions->life)).text, say_count(regions->count).text,
                    plural(regions->count), say_share(totals[OMP_WORK] / whole).text,
                    say_share(totals[OMP_IMBALANCE] / whole).text,
                    say_share((totals[OMP_BARRIER_WAIT] - totals[OMP_IMBALANCE]) / whole).text,
                    say_share(totals[OMP_LOCK_WAIT] / whole).text);
    return 0;
}

static const struct view *const views[] = {&openmp_view, &locks_view, nullptr};

static const struct finder_row finders[] = {
    {"omp_serial", find_omp_serial, NEEDS_NO_GPU},
    {"omp_imbalance", find_omp_imbalance, NEEDS_NO_GPU},
    {"omp_small_regions", find_omp_small_regions, 0},
    {"lock_contention", find_lock_contention, 0},
    {},
};

const struct analysis_report openmp_report = {"OpenMP", ANALYSIS_OPENMP, line, views, finders};
