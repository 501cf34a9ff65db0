/* A user's own requests, on a node, about what its spool holds of a job. */
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/process.h"
#include "job/order.h"
#include "job/private.h"
#include "job/spool.h"
#include "job/user.h"

#define STEER_SECONDS 60

struct request {
    const char *label;
    FILE *out;
    int (*on_private)(const struct job_context *context, const struct request *request, struct facts *facts,
                      struct error *error);
    const char *path; /* of the user's folder in hand */
    bool ended;
    const char *results;
    enum order order;
};

static bool is_job(const struct facts *facts, const char *label)
{
    return strcmp(facts->label, label) == 0 || strcmp(facts->id, label) == 0;
}

static int visit_private(const struct job_context *context, void *argument, struct error *error)
{
    const struct request *request = argument;
    struct facts facts;
    struct error ignored;
    /* Other users' folders cannot be read. */
    if (private_read_facts(request->path, &facts, &ignored) < 0 || !is_job(&facts, request->label))
        return 0;
    char job_folder[PATH_MAX];
    path_parent(job_folder, request->path);
    facts.end = (uint64_t)spool_ended_at(job_folder);
    return request->on_private(context, request, &facts, error);
}

/* Root steers as the job's user, by its own record of who that is. */
static int visit_as_user(const struct job_context *context, const char *job_folder, struct request *request,
                         struct error *error)
{
    if (!request->order || geteuid() != 0)
        return visit_private(context, request, error);
    struct facts facts;
    struct error ignored;
    if (private_read_facts(job_folder, &facts, &ignored) < 0 || !is_job(&facts, request->label))
        return 0;
    return user_run(context, &facts, visit_private, request, process_deadline_in(STEER_SECONDS), error);
}

static int visit_job_folder(const struct job_context *context, const char *job_folder, struct request request,
                            struct error *error)
{
    struct listing tags;
    listing_read(&tags, AT_FDCWD, job_folder);
    int result = 0;
    for (int i = 0; result == 0 && i < tags.count; i++) {
        char path[PATH_MAX];
        request.path = path;
        result = path_format(path, error, "%s/%s", job_folder, LISTING_NAME(tags, i)) < 0
                     ? -1
                     : visit_as_user(context, job_folder, &request, error);
    }
    listing_free(&tags);
    return result;
}

static int visit_spool(const struct job_context *context, struct request request, struct error *error)
{
    const char *spool = context->policy ? context->policy->spool : POLICY_SPOOL_DEFAULT;
    struct listing jobs;
    listing_read(&jobs, AT_FDCWD, spool);
    int result = 0;
    for (int i = 0; result == 0 && i < jobs.count; i++) {
        char folder[PATH_MAX];
        result = path_format(folder, error, "%s/%s", spool, LISTING_NAME(jobs, i)) < 0
                     ? -1
                     : visit_job_folder(context, folder, request, error);
    }
    listing_free(&jobs);
    return result;
}

static int publish(const struct job_context *context, const struct request *request, struct facts *facts,
                   struct error *error)
{
    if (request->results) {
        SET_TEXT(facts->results, request->results);
        facts->array_folder[0] = '\0';
    }
    if (private_claim_results(context, facts, error) < 0 ||
        private_publish(context, request->path, facts, request->ended || facts->end, error) < 0)
        return -1;
    fprintf(request->out, "%s\n", facts->results);
    return 0;
}

int job_publish(const struct job_context *context, const char *label, bool ended, const char *results,
                FILE *out, struct error *error)
{
    return visit_spool(context, (struct request){label, out, publish, .ended = ended, .results = results},
                       error);
}

static int steer(const struct job_context *context, const struct request *request, struct facts *facts,
                 struct error *error)
{
    if (facts->end)
        return 0;
    if (order_give(context, request->path, facts, request->order, error) < 0)
        return -1;
    fprintf(request->out, "%s\n", request->path);
    fflush(request->out);
    return 0;
}

int job_steer_node(const struct job_context *context, const char *label, enum order order, FILE *out,
                   struct error *error)
{
    return visit_spool(context, (struct request){label, out, steer, .order = order}, error);
}
