/* Turns what a user types for a job (a results folder, a profile.h5 or a job id) into a profile that
 * is up to date: parts that came late are merged first, and a running job is asked for what it has
 * measured so far. */
#pragma once

#include <limits.h>

#include "job/job.h"
#include "report/report.h"

struct array_element {
    char index[NAME_MAX + 1];
    char profile[PATH_MAX];
};

struct located {
    /* The file to open. It is "" for an array's folder, which has elements instead. */
    char profile[PATH_MAX];
    /* The job is not finished, or its folder cannot be written: the file is a snapshot, and goes with
     * job_locate_done. */
    bool temporary;
    struct array_element *elements; /* those that have finished, by index */
    size_t element_count;
};

int job_locate(const struct job_context *context, const char *what, struct located *located,
               struct error *error);
void job_locate_done(struct located *located);

/* The site's findings, for struct report_settings. The caller frees the array, which points into the
 * policy. With no policy or no findings it is nullptr. */
struct report_rule *job_report_rules(const struct policy *policy, size_t *count);
