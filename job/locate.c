#include "job/locate.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/process.h"
#include "database/profile.h"
#include "job/array.h"
#include "job/exchange.h"
#include "job/find.h"
#include "job/finish.h"
#include "job/folder.h"
#include "job/standalone.h"

static int take_snapshot(const struct job_context *context, struct facts *facts, bool running,
                         struct located *located, struct error *error)
{
    const char *temporary = getenv("TMPDIR");
    char folder[PATH_MAX];
    if (path_format(folder, error, "%s/rankprof-XXXXXX",
                    temporary && *temporary == '/' ? temporary : "/tmp") < 0)
        return -1;
    if (!mkdtemp(folder))
        return error_errno(error, "cannot make %s", folder);
    if (running) {
        SET_TEXT(facts->ending, "running");
        facts->end = (uint64_t)time(nullptr);
    }
    located->temporary = true;
    return path_format(located->profile, error, "%s/" PROFILE_FILE_NAME, folder) < 0
               ? -1
               : finish_snapshot(context, facts, located->profile, error);
}

/* A run that seems dead may go on elsewhere, so only `rankprof reduce` takes its spool away. */
static int locate_standalone(const struct job_context *context, struct facts *facts, struct located *located,
                             struct error *error)
{
    bool running = standalone_is_running(facts);
    if (!running)
        context->say("this run did not finish. To make its results for good, run: rankprof reduce %s",
                     facts->results);
    return standalone_publish(context, facts, false, error) < 0
               ? -1
               : take_snapshot(context, facts, running, located, error);
}

static struct exchange count_entries(const char *folder)
{
    struct exchange exchange;
    exchange_open(&exchange, folder);
    struct exchange counts = {.fd = -1,
                              .running = exchange.running,
                              .missing = exchange.missing,
                              .done = exchange.done,
                              .parts = exchange.parts};
    exchange_close(&exchange);
    return counts;
}

/* `asked` says that the nodes of a running job have just published. */
static int locate_unfinished(const struct job_context *context, struct facts *facts, bool asked,
                             struct located *located, struct error *error)
{
    struct exchange counts = count_entries(facts->results);
    enum job_state state = asked ? JOB_RUNNING : JOB_UNKNOWN;
    const struct scheduler *scheduler =
        facts->scheduler[0] ? find_scheduler(facts->scheduler, facts->label) : nullptr;
    if (!asked && (counts.running || counts.done) && scheduler)
        state = find_settled_state(context, scheduler, facts->label);
    char folder[PATH_MAX];
    SET_TEXT(folder, facts->results);
    if (!asked && scheduler && state == JOB_RUNNING &&
        scheduler->snapshot(context, facts->label, folder, error) < 0)
        context->say("cannot reach the nodes of job %s: %s", facts->label, error->text);

    counts = count_entries(facts->results);
    if (!counts.parts && access(located->profile, F_OK) < 0)
        return error_set(error, "no node of job %s has handed in its data yet%s%s", facts->label,
                         state == JOB_OVER ? ". To fetch it, run: rankprof reduce " : "",
                         state == JOB_OVER ? facts->results : "");
    if (!counts.parts)
        return 0;
    if (counts.done && (state == JOB_OVER || !counts.running)) {
        if (finish_results(context, facts, &(struct finishing){.deadline = NO_DEADLINE}, error) == 0)
            return 0;
        context->say("%s", error->text);
    }
    return take_snapshot(context, facts, state == JOB_RUNNING, located, error);
}

static int locate_in_folder(const struct job_context *context, const char *folder, bool asked,
                            struct located *located, struct error *error)
{
    if (path_format(located->profile, error, "%s/" PROFILE_FILE_NAME, folder) < 0)
        return -1;
    struct facts facts;
    if (standalone_read_facts(folder, &facts))
        return locate_standalone(context, &facts, located, error);
    struct exchange exchange;
    bool unfinished =
        exchange_open(&exchange, folder) && exchange_read_facts(&exchange, folder, &facts, error) == 0;
    exchange_close(&exchange);
    if (unfinished)
        return locate_unfinished(context, &facts, asked, located, error);
    if (access(located->profile, F_OK) == 0)
        return 0;
    if (access(folder, R_OK | X_OK) < 0)
        return error_errno(error, "cannot read %s", folder);
    located->profile[0] = '\0';
    located->elements = array_list(folder, &located->element_count);
    if (located->elements)
        return 0;
    if (folder_is_for_array(folder))
        return error_set(
            error, "no element of the array in %s has results yet; to see one that runs, name it", folder);
    return error_set(error, "%s holds no " PROFILE_FILE_NAME, folder);
}

static int locate_job(const struct job_context *context, const char *id, struct located *located,
                      struct error *error)
{
    char folder[PATH_MAX] = "";
    if (find_job_folder(context, id, folder))
        return locate_in_folder(context, folder, false, located, error);
    /* Only the nodes know where a running job's out= leads. */
    const struct scheduler *scheduler = find_scheduler("", id);
    enum job_state state = find_settled_state(context, scheduler, id);
    if (state == JOB_WAITING)
        return error_set(error, "job %s has not started yet", id);
    if (state == JOB_RUNNING && scheduler->snapshot(context, id, folder, error) < 0)
        return error_prefix(error, "cannot reach the nodes of job %s", id);
    if (state == JOB_RUNNING && !folder[0])
        return error_set(error, "job %s is not being profiled", id);
    if (folder[0] || find_job_folder(context, id, folder))
        return locate_in_folder(context, folder, state == JOB_RUNNING, located, error);
    return error_set(error, "no results of job %s are here or in the archive; name its results folder", id);
}

static int locate(const struct job_context *context, const char *what, struct located *located,
                  struct error *error)
{
    if (find_is_job_id(what))
        return locate_job(context, what, located, error);
    struct stat status;
    char folder[PATH_MAX];
    if (stat(what, &status) < 0 || (S_ISDIR(status.st_mode) && !realpath(what, folder)))
        return error_errno(error, "cannot read %s", what);
    if (S_ISDIR(status.st_mode))
        return locate_in_folder(context, folder, false, located, error);
    return path_format(located->profile, error, "%s", what);
}

int job_locate(const struct job_context *context, const char *what, struct located *located,
               struct error *error)
{
    *located = (struct located){};
    if (locate(context, what, located, error) == 0)
        return 0;
    job_locate_done(located);
    return -1;
}

void job_locate_done(struct located *located)
{
    if (located->temporary) {
        unlink(located->profile);
        path_parent(located->profile, located->profile);
        rmdir(located->profile);
    }
    free(located->elements);
    *located = (struct located){};
}
