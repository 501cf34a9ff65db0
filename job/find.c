#include "job/find.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/process.h"
#include "database/profile.h"
#include "job/archive.h"
#include "job/array.h"
#include "job/exchange.h"
#include "job/folder.h"
#include "job/pbs.h"
#include "job/spool.h"

#define ENDING_SECONDS 60

static bool holds(const char *folder, const char *name)
{
    char path[PATH_MAX];
    struct error ignored;
    return path_format(path, &ignored, "%s/%s", folder, name) == 0 && access(path, F_OK) == 0;
}

bool find_is_job_id(const char *what)
{
    struct error ignored;
    if (spool_check_id(what, &ignored) < 0 || has_suffix(what, ".h5") || holds(what, PROFILE_FILE_NAME) ||
        holds(what, EXCHANGE_NAME))
        return false;
    size_t elements;
    free(array_list(what, &elements));
    return elements == 0;
}

/* An id that came round again has the last candidate. */
static bool find_last(const char *wished, char folder[PATH_MAX])
{
    bool found = false;
    char path[PATH_MAX];
    struct error ignored;
    for (unsigned number = 1; number < FOLDER_CANDIDATES; number++) {
        if (folder_candidate(wished, nullptr, number, path, &ignored) < 0 || access(path, F_OK) < 0)
            break;
        found = realpath(path, folder) != nullptr;
    }
    return found;
}

/* Where the job's results go when it names no folder. */
static bool find_from(const struct policy *policy, const struct facts *known, char folder[PATH_MAX])
{
    struct facts facts = *known;
    struct error ignored;
    const char *id = known->label;
    SET_TEXT(facts.id, id);
    const char *index = strpbrk(id, "_[");
    if (index && strcmp(index, "[]") == 0) {
        facts.label[index - id] = '\0'; /* a whole array, as PBS calls it */
    } else if (index) {
        snprintf(facts.array_id, sizeof facts.array_id, "%.*s", (int)(index - id), id);
        snprintf(facts.array_index, sizeof facts.array_index, "%.*s", (int)strcspn(index + 1, "]"),
                 index + 1);
    }
    if (folder_plan(policy, &(struct spec){}, &facts, &ignored) < 0)
        return false;
    char array[PATH_MAX];
    if (facts.array_folder[0] &&
        (!find_last(facts.array_folder, array) ||
         path_format(facts.results, &ignored, "%s/%s", array, facts.array_index) < 0))
        return false;
    return find_last(facts.results, folder);
}

bool find_job_folder(const struct job_context *context, const char *id, char folder[PATH_MAX])
{
    const struct policy *policy = context->policy;
    struct facts facts = {.uid = getuid()};
    SET_TEXT(facts.label, id);
    /* qsub prints an id with the server's name after it. */
    char *dot = strchr(facts.label, '.');
    if (dot && isalpha((unsigned char)dot[1]))
        *dot = '\0';
    struct error ignored;
    if (getcwd(facts.work_dir, sizeof facts.work_dir) && find_from(policy, &facts, folder))
        return true;
    if (policy && policy->archive && archive_find(policy, facts.label, folder, &ignored) == 0)
        return true;
    return find_scheduler("", id)->recall(&facts) && find_from(policy, &facts, folder);
}

const struct scheduler *find_scheduler(const char *name, const char *label)
{
    /* A site that has moved to Slurm may still have PBS's configuration. */
    bool pbs = name[0] ? strcmp(name, "pbs") == 0
                       : !getenv("SLURM_CONF") && pbs_scheduler.state(label) != JOB_UNKNOWN;
    return pbs ? &pbs_scheduler : &slurm_scheduler;
}

enum job_state find_settled_state(const struct job_context *context, const struct scheduler *scheduler,
                                  const char *label)
{
    uint64_t deadline = process_deadline_in(ENDING_SECONDS), notice_at = process_deadline_in(2);
    for (unsigned pause = 100;; process_pause(&pause, 2000)) {
        enum job_state state = scheduler->state(label);
        if (state != JOB_ENDING || process_now() >= deadline)
            return state;
        if (process_now() >= notice_at) {
            context->say("waiting for job %s to end on its nodes", label);
            notice_at = NO_DEADLINE;
        }
    }
}
