/* The site archive: every profiled job's headline figures, and the records of jobs that the site's
 * default profiled. docs/archive.md specifies the format. Each user writes a private folder of
 * their own, and whose a job is follows from who owns that folder, never from what it holds.
 * Every function needs policy->archive to be set. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "policy/policy.h"

/* Text is never NULL when read, and may be NULL when written. A figure that is not known is NAN. */
struct archive_job {
    const char *id; /* as users type it: 1234, 1234_7, 1234[7] */
    const char *name, *account, *partition;
    const char *program; /* of the step with the most CPU time, with no arguments */
    const char *hotspot; /* its top function */
    const char *results; /* the folder that holds profile.h5 */
    bool asked;          /* or else profiled by the site's default */
    int64_t end;         /* seconds since 1970 */
    double elapsed;      /* seconds */
    double nodes, cores; /* allocated */
    double ranks;
    double cpu_time;   /* seconds, over all steps; NAN when only some ranks were measured */
    double max_rss;    /* bytes, of the largest process */
    double efficiency; /* 0 to 1: the share of cores * elapsed that did useful work */
    uid_t uid;         /* set on reading */
};

/* Makes the archive when it is missing. The one call that root makes; harmless when it fails because
 * root is squashed, so long as the archive exists. */
int archive_prepare(const struct policy *policy, struct error *error);

/* As the job's user: makes and names the results folder of a default-profiled job. Every node gets
 * the same one. */
int archive_record_folder(const struct policy *policy, const char *id, char path[PATH_MAX],
                          struct error *error);

/* As the job's user: notes a finished job, in place of any earlier note with its id. Also removes
 * what has expired of that user's, and lets the site's readers into the user's folder. */
int archive_add(const struct policy *policy, const struct archive_job *job, struct error *error);

/* The results folder of a job that the caller may read, running (a record's folder) or finished. */
int archive_find(const struct policy *policy, const char *id, char path[PATH_MAX], struct error *error);
