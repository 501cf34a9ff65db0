/* An analysis's part in the reports. It is one folder in analyses/ and one row in analysis.c. */
#pragma once

#include "common/analysis.h"
#include "report/findings/finder.h"
#include "report/view.h"

struct analysis_report {
    const char *title; /* of its line in the summary and its part of the viewer: at most 11 characters */
    unsigned
        analysis; /* that a step needs for any of this; 0 if it is enough that there is something to show */

    /* Sets *text to one line of about 95 characters for the summary, or leaves it nullptr. */
    int (*line)(const struct summary *summary, const char **text);

    /* Ends in nullptr. report.txt and the viewer show those that have rows. */
    const struct view *const *views;

    /* Ends in {}. They run before the finders that have only samples to go by. */
    const struct finder_row *finders;
};

/* Ends in nullptr. */
extern const struct analysis_report *const analysis_reports[];

extern const struct analysis_report wallclock_report, mpi_report, io_report, memory_report, openmp_report,
    counters_report, events_report, regions_report;

/* Fills in the summary's parts, once it has its findings. */
int analyses_collect(struct summary *summary);

/* nullptr for a view of the samples. */
const struct analysis_report *analysis_of_view(const struct view *wanted);

/* The one that found it, or whose view it advises; or nullptr. */
const struct analysis_report *analysis_of_finding(struct pool *pool, const struct finding *finding);

/* The options of `rankprof report` that show most of a finding, such as "--view timeline --rank 3": those
 * that its advice gives, or else the first view of its analysis. nullptr if there are none. */
const char *finding_options(struct pool *pool, const struct finding *finding);

/* How many of an analysis's views an automatic report builds. Each may read every rank's ledgers while the
 * job's nodes wait, so where those have more than `entries` it is only the first. */
size_t analysis_views_within(const struct analysis_report *report, const struct scope *scope, size_t entries);

/* A sentence that names the views after the first `built`, or nullptr if there are none. */
const char *analysis_views_left(struct pool *pool, const struct analysis_report *report, size_t built);

static inline bool analysis_applies(const struct analysis_report *report, const struct scope *scope)
{
    return !report->analysis || scope->analyses & report->analysis;
}

/* The one that says most, or nullptr. */
static inline const struct view *analysis_first_view(const struct analysis_report *report)
{
    return report->views ? report->views[0] : nullptr;
}
