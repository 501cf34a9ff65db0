/* `rankprof pause` and `resume`, from what a user types for a job to whoever can reach its ranks. */
#include <stdlib.h>
#include <unistd.h>

#include "common/process.h"
#include "database/profile.h"
#include "job/exchange.h"
#include "job/find.h"
#include "job/folder.h"
#include "job/standalone.h"
#include "job/user.h"

#define STEER_SECONDS 60

static int steer_job(const struct job_context *context, const struct scheduler *scheduler, const char *label,
                     enum order order, struct error *error)
{
    char folder[PATH_MAX];
    struct facts facts = {};
    SET_TEXT(facts.label, label);
    enum job_state state = scheduler->state(label);
    if (state == JOB_UNKNOWN)
        return error_set(
            error, "no scheduler answers for job %s; for a 'rankprof run', name its results folder", label);
    if (state == JOB_WAITING)
        return error_set(
            error, "job %s has not started yet; a job starts paused if its profile says 'paused'", label);
    if (state == JOB_OVER && !scheduler->recall(&facts) && !find_job_folder(context, label, folder))
        return error_set(error, "there is no job %s, or it ended long ago", label);
    if (state != JOB_RUNNING)
        return error_set(error, "job %s has ended", label);
    return scheduler->steer(context, label, order, error) < 0
               ? error_prefix(error, "cannot steer job %s", label)
               : 0;
}

struct folder_order {
    const char *folder;
    enum order order;
};

static int steer_folder(const struct job_context *context, void *argument, struct error *error)
{
    const struct folder_order *given = argument;
    struct facts facts;
    if (standalone_read_facts(given->folder, &facts))
        return standalone_steer(&facts, given->order, error);
    struct exchange exchange;
    bool unfinished = exchange_open(&exchange, given->folder) &&
                      exchange_read_facts(&exchange, given->folder, &facts, error) == 0;
    exchange_close(&exchange);
    if (unfinished && facts.scheduler[0])
        return steer_job(context, find_scheduler(facts.scheduler, facts.label), facts.label, given->order,
                         error);
    char profile[PATH_MAX];
    if (unfinished || (path_format(profile, error, "%s/" PROFILE_FILE_NAME, given->folder) == 0 &&
                       access(profile, F_OK) == 0))
        return error_set(error, "the run in %s has ended", given->folder);
    if (folder_is_for_array(given->folder))
        return error_set(error, "%s is a job array's; name its job id, or one element", given->folder);
    return error_set(error, "%s is not the results folder of a running job", given->folder);
}

int job_steer(const struct job_context *context, const char *what, enum order order, struct error *error)
{
    if (find_is_job_id(what))
        return steer_job(context, find_scheduler("", what), what, order, error);
    struct stat status;
    char folder[PATH_MAX];
    if (stat(what, &status) < 0 || !realpath(what, folder))
        return error_errno(error, "cannot read %s", what);
    if (!S_ISDIR(status.st_mode))
        return error_set(error, "%s is neither a job id nor a results folder", what);
    struct folder_order given = {folder, order};
    if (status.st_uid == geteuid())
        return steer_folder(context, &given, error);
    if (geteuid() != 0)
        return error_set(error, "cannot steer %s: " NOT_OWNER, what);
    return user_run(context, &(struct facts){.uid = status.st_uid, .gid = status.st_gid}, steer_folder,
                    &given, process_deadline_in(STEER_SECONDS), error);
}
