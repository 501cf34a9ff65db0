/* The automatic reports of a finished job, and its headline figures. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "common/error.h"

#define REPORT_SUMMARY_LINES 30

struct profile;

/* One of the site's own findings: `text` is shown when the figure called `metric` is beyond `threshold`.
 * common/figures.h lists the figures. */
struct report_rule {
    const char *metric;
    bool below; /* otherwise above */
    double threshold;
    const char *text;
};

struct report_settings {
    /* What to type after `rankprof report` for this job: its results folder or its id. May be nullptr. */
    const char *what;
    const struct report_rule *rules;
    size_t rule_count;
};

/* Of the step with the most CPU time, except where a comment says otherwise. NAN stands for a figure
 * that is not known. Times are seconds, and shares and efficiencies run from 0 to 1. */
struct report_headline {
    char program[256]; /* without its folder */
    char hotspot[256]; /* the top one; time inside MPI counts for the MPI call */
    char verdict[256]; /* one sentence */
    char finding[32];  /* the name of the top finding, such as "imbalance", or "" */
    size_t ranks, nodes;
    double elapsed, cpu_time; /* of the whole job */
    double max_rss;           /* bytes, of the whole job's largest process */
    double mpi_share, load_balance, communication_efficiency, parallel_efficiency;
    /* Of the whole job: useful CPU time over the time of the cores that it asked for, and the rest. */
    double efficiency, wasted_core_hours;
};

/* Analyses a resolved profile once for all that follows. The profile and settings must outlive it. */
struct report *report_create(struct profile *profile, const struct report_settings *settings,
                             struct error *error);
void report_free(struct report *report);

/* The caller opens, checks and publishes the files. The summary has at most REPORT_SUMMARY_LINES. */
int report_write_summary(struct report *report, FILE *out, struct error *error);
int report_write_text(struct report *report, FILE *out, struct error *error);
int report_write_html(struct report *report, FILE *out, struct error *error);

void report_headline(const struct report *report, struct report_headline *headline);

/* An element of a job array. One whose profile cannot be read is listed with the reason. */
struct report_element {
    const char *name; /* its index */
    const char *path; /* of its profile.h5 */
};

struct report_array {
    const struct report_element *elements; /* each in a folder of its own, within the array's */
    size_t count;
    uint64_t deadline; /* as in process.h; elements that are not read by then are only counted */
};

/* The report of an array's folder: its elements side by side, outliers first. In a large array's folder it
 * keeps what it has read, so that no later report opens those profiles again. */
int report_write_array(const struct report_array *array, FILE *out, struct error *error);
