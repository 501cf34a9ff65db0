/* The site archive: every profiled job's headline figures, and the records of jobs that the site's
 * default profiled. docs/archive.md specifies the format. Each user writes a private folder of
 * their own, and whose a job is follows from who owns that folder, never from what it holds.
 * Every function needs policy->archive to be set. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "policy/policy.h"

/* Text is never nullptr when read, and may be nullptr when written. A figure that is not known is NAN. */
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
    double efficiency; /* 0 to 1: as the report defines it */
    double wasted_core_hours;
    uid_t uid; /* set on reading */
};

/* As root, before a job starts: makes the archive and the user's folder in it when they are missing.
 * Where root is squashed the site gives the archive mode 1777, and users make their own. */
int archive_prepare(const struct policy *policy, uid_t uid, gid_t gid, struct error *error);

/* As the job's user: makes and names the results folder of a default-profiled job. Every node gets
 * the same one. */
int archive_record_folder(const struct policy *policy, const char *id, char path[PATH_MAX],
                          struct error *error);

/* As the job's user: notes a finished job, in place of any earlier note with its id. Also removes
 * what has expired of that user's, and lets the site's readers into the user's folder. */
int archive_add(const struct policy *policy, const struct archive_job *job, struct error *error);

/* The results folder of a job that the caller may read, running (a record's folder) or finished. */
int archive_find(const struct policy *policy, const char *id, char path[PATH_MAX], struct error *error);

/* The jobs that the caller may read, and that have not expired, in no order. */
struct archive_jobs {
    struct archive_job *jobs;
    size_t count;
    size_t unreadable; /* files and lines that are damaged, or of a newer format */
    size_t capacity;
    struct archive_text *texts;
};

/* `only` is one user, or ARCHIVE_EVERYONE. Jobs that ended before `since` may be left out. */
#define ARCHIVE_EVERYONE ((uid_t) - 1)
int archive_read(const struct policy *policy, uid_t only, int64_t since, struct archive_jobs *jobs,
                 struct error *error);
void archive_jobs_free(struct archive_jobs *jobs);

/* Removes what has expired: the caller's, or for root everyone's, each with its owner's rights. */
int archive_expire(const struct policy *policy, struct error *error);
