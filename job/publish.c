/* A user's own request, on a node, for what its spool holds of a job. */
#include <string.h>

#include "common/files.h"
#include "job/private.h"
#include "job/spool.h"

static int publish_private(const struct job_context *context, const char *path, const char *label, bool ended,
                           const char *results, FILE *out, struct error *error)
{
    struct facts facts;
    struct error ignored;
    /* Other users' folders cannot be read. */
    if (private_read_facts(path, &facts, &ignored) < 0 ||
        (strcmp(facts.label, label) != 0 && strcmp(facts.id, label) != 0))
        return 0;
    char job_folder[PATH_MAX];
    path_parent(job_folder, path);
    facts.end = (uint64_t)spool_ended_at(job_folder);
    if (results) {
        SET_TEXT(facts.results, results);
        facts.array_folder[0] = '\0';
    }
    if (private_claim_results(context, &facts, error) < 0 ||
        private_publish(context, path, &facts, ended || facts.end, error) < 0)
        return -1;
    fprintf(out, "%s\n", facts.results);
    return 0;
}

static int publish_job_folder(const struct job_context *context, const char *job_folder, const char *label,
                              bool ended, const char *results, FILE *out, struct error *error)
{
    struct listing tags;
    listing_read(&tags, AT_FDCWD, job_folder);
    int result = 0;
    for (int i = 0; result == 0 && i < tags.count; i++) {
        char path[PATH_MAX];
        result = path_format(path, error, "%s/%s", job_folder, LISTING_NAME(tags, i)) < 0
                     ? -1
                     : publish_private(context, path, label, ended, results, out, error);
    }
    listing_free(&tags);
    return result;
}

int job_publish(const struct job_context *context, const char *label, bool ended, const char *results,
                FILE *out, struct error *error)
{
    const char *spool = context->policy ? context->policy->spool : POLICY_SPOOL_DEFAULT;
    struct listing jobs;
    listing_read(&jobs, AT_FDCWD, spool);
    int result = 0;
    for (int i = 0; result == 0 && i < jobs.count; i++) {
        char folder[PATH_MAX];
        result = path_format(folder, error, "%s/%s", spool, LISTING_NAME(jobs, i)) < 0
                     ? -1
                     : publish_job_folder(context, folder, label, ended, results, out, error);
    }
    listing_free(&jobs);
    return result;
}
