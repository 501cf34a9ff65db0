/* The end of a job on a node, and the retrying of what earlier jobs left there. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/printable.h"
#include "common/process.h"
#include "job/exchange.h"
#include "job/finish.h"
#include "job/paranoid.h"
#include "job/private.h"
#include "job/scheduler.h"
#include "job/spool.h"
#include "job/user.h"

#define DEADLINE_WITHOUT_POLICY 60
/* Kept back from the deadline, to tell the user of a failure. */
#define EXCUSE_MILLISECONDS 1000

struct ending {
    const struct job_end *end;
    struct facts facts; /* root's own */
    char private[PATH_MAX];
    uint64_t deadline;
    struct error failure;
};

static int read_plan(const struct ending *ending, struct facts *facts, struct error *error)
{
    if (private_read_facts(ending->private, facts, error) < 0)
        return -1;
    SET_TEXT(facts->ending, ending->facts.ending);
    facts->end = ending->facts.end;
    if (ending->end->output && !facts->by_default)
        SET_TEXT(facts->output, ending->end->output);
    return 0;
}

/* Never makes the file: the scheduler has, unless it is on a disk that this node cannot see. */
static FILE *open_output(const struct facts *facts)
{
    int fd = open(facts->output, O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    FILE *file = fd < 0 ? nullptr : fdopen(fd, "a");
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

static bool is_worth_keeping(const struct ending *ending, const struct facts *facts)
{
    return !facts->by_default ||
           (facts->end >= facts->start + facts->min_run_time && private_has_samples(ending->private));
}

static int finish(const struct job_context *context, const struct ending *ending, const struct facts *facts,
                  struct error *error)
{
    if (ending->end->merging == MERGE_NEVER)
        return 0;
    uint64_t now = process_now(), left = ending->deadline > now ? ending->deadline - now : 0;
    struct finishing finishing = {
        .automatic = true,
        .wait_until = ending->end->merging == MERGE_BY_LEASE ? now + left / 2 : 0,
        .deadline = ending->deadline,
        .summary = open_output(facts),
        .headline = ending->end->headline,
    };
    int result = finish_results(context, facts, &finishing, error);
    if (finishing.summary)
        fclose(finishing.summary);
    return result;
}

static int end_as_user(const struct job_context *context, void *argument, struct error *error)
{
    const struct ending *ending = argument;
    struct facts facts;
    if (read_plan(ending, &facts, error) < 0) {
        /* Raw files with no plan are left for the user to look at, until they expire. */
        if (private_has_samples(ending->private))
            return -1;
        private_empty(ending->private);
        return 0;
    }
    if (!is_worth_keeping(ending, &facts)) {
        private_empty(ending->private);
        exchange_withdraw(&facts);
        exchange_remove_if_idle(facts.results);
        return rmdir(facts.results) == 0 || errno != ENOTEMPTY ? 0 : finish(context, ending, &facts, error);
    }
    if (private_claim_results(context, &facts, error) < 0 ||
        private_publish(context, ending->private, &facts, true, error) < 0)
        return -1;
    return exchange_awaits_node(&facts) ? 0 : finish(context, ending, &facts, error);
}

static int excuse_as_user(const struct job_context *, void *argument, struct error *)
{
    struct ending *ending = argument;
    struct facts facts = ending->facts;
    if (ending->end->output)
        SET_TEXT(facts.output, ending->end->output);
    FILE *output = open_output(&facts);
    if (output) {
        fprintf(output,
                "rankprof: on %s, %s. Nothing is lost; to finish the report, run: rankprof reduce %s\n",
                facts.node, printable(ending->failure.text), facts.label);
        fclose(output);
    }
    return 0;
}

static int discard_as_user(const struct job_context *, void *argument, struct error *)
{
    const struct ending *ending = argument;
    private_empty(ending->private);
    return 0;
}

/* Does the work for each of the user's folders in a retired job folder. */
static void work_through(const struct job_context *context, const char *job_folder, struct ending *ending,
                         user_work *work, bool excuse)
{
    struct listing listing;
    listing_read(&listing, AT_FDCWD, job_folder);
    for (int i = 0; i < listing.count; i++) {
        const char *tag = LISTING_NAME(listing, i);
        if (tag[0] == '.' || strcmp(tag, FACTS_FILE) == 0 ||
            path_format(ending->private, &ending->failure, "%s/%s", job_folder, tag) < 0 ||
            rmdir(ending->private) == 0 ||
            user_run(context, &ending->facts, work, ending, ending->deadline, &ending->failure) == 0)
            continue;
        context->say("job %s: %s", ending->facts.label, ending->failure.text);
        struct error ignored;
        if (excuse && strcmp(tag, DEFAULT_TAG) != 0 && ending->facts.node_index < EXCUSING_NODES)
            user_run(context, &ending->facts, excuse_as_user, ending, ending->deadline + EXCUSE_MILLISECONDS,
                     &ignored);
    }
    listing_free(&listing);
    spool_remove_if_empty(job_folder);
}

/* Keeps other epilogues off a job folder. Only root can open the file. */
static int lock_facts(const char *job_folder, struct facts *facts)
{
    char path[PATH_MAX];
    struct error ignored;
    if (path_format(path, &ignored, "%s/" FACTS_FILE, job_folder) < 0 ||
        facts_read(facts, AT_FDCWD, path, &ignored) < 0)
        return -1;
    int fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

/* Returns whether the job had the node to itself. */
static bool end_own_job(const struct job_context *context, const char *spool, const char *id,
                        const struct job_end *end, uint64_t deadline, char retired[PATH_MAX])
{
    char folder[PATH_MAX];
    struct ending ending = {.end = end, .deadline = deadline};
    struct error error;
    if (path_format(folder, &error, "%s/%s", spool, id) < 0 ||
        private_read_facts(folder, &ending.facts, &error) < 0)
        return false;
    SET_TEXT(ending.facts.ending, end->ending ? end->ending : "");
    ending.facts.end = (uint64_t)time(nullptr);
    /* For a later retry, so a full disk must not stop us here. */
    char file[PATH_MAX];
    if (path_format(file, &error, "%s/" FACTS_FILE, folder) == 0)
        facts_write(&ending.facts, AT_FDCWD, file, &error);

    int lock = lock_facts(folder, &(struct facts){});
    if (spool_retire(spool, id, retired, &error) < 0)
        context->say("%s", error.text);
    else
        work_through(context, retired, &ending, end_as_user, true);
    if (lock >= 0)
        close(lock);
    return !ending.facts.why_shared[0];
}

/* The pause between tries doubles, so that hopeless data does not delay every epilogue. */
static bool take_turn(int lock, time_t ended)
{
    struct stat status;
    return fstat(lock, &status) == 0 && time(nullptr) - status.st_mtime >= status.st_mtime - ended &&
           futimens(lock, nullptr) == 0;
}

static void retry(const struct job_context *context, const char *job_folder, uint64_t deadline)
{
    struct ending ending = {.end = &(struct job_end){.merging = MERGE_AT_ONCE}, .deadline = deadline};
    time_t ended = spool_ended_at(job_folder);
    int lock = lock_facts(job_folder, &ending.facts);
    if (lock < 0) {
        spool_remove_if_empty(job_folder);
        return;
    }
    bool expired = context->policy && time(nullptr) - ended > (time_t)context->policy->spool_expiry;
    if (expired)
        work_through(context, job_folder, &ending, discard_as_user, false);
    else if (take_turn(lock, ended))
        work_through(context, job_folder, &ending, end_as_user, false);
    else
        spool_remove_if_empty(job_folder);
    close(lock);
}

/* A job whose epilogue never ran here. Beside a job that had the whole node, it may only be suspended. */
static bool is_abandoned(const char *job_folder, bool node_was_whole)
{
    struct facts facts;
    struct error ignored;
    return spool_predates_boot(job_folder) ||
           (node_was_whole && private_read_facts(job_folder, &facts, &ignored) == 0 &&
            strcmp(facts.scheduler, "slurm") == 0 && scheduler_state(facts.id) == JOB_OVER);
}

static void retry_stranded(const struct job_context *context, const char *spool, const char *own,
                           bool node_was_whole, uint64_t deadline)
{
    struct listing listing;
    listing_read(&listing, AT_FDCWD, spool);
    for (int i = 0; i < listing.count && process_now() < deadline; i++) {
        const char *name = LISTING_NAME(listing, i);
        char folder[PATH_MAX];
        struct error ignored;
        if (name[0] < '0' || name[0] > '9' || path_format(folder, &ignored, "%s/%s", spool, name) < 0 ||
            strcmp(folder, own) == 0)
            continue;
        if (!spool_ended_at(name)) {
            if (!is_abandoned(folder, node_was_whole) || spool_retire(spool, name, folder, &ignored) < 0)
                continue;
            spool_forget_job(name);
        }
        retry(context, folder, deadline);
    }
    listing_free(&listing);
}

void job_end(const struct job_context *context, const char *id, const struct job_end *end)
{
    uint64_t seconds = context->policy ? context->policy->epilogue_deadline : DEADLINE_WITHOUT_POLICY;
    if (end->seconds && end->seconds < seconds)
        seconds = end->seconds;
    uint64_t deadline = process_deadline_in(seconds) - (seconds > 1 ? EXCUSE_MILLISECONDS : 0);

    struct error error;
    if (paranoid_restore(nullptr, &error) < 0)
        context->say("%s", error.text);
    if (spool_check_id(id, &error) < 0) {
        context->say("%s", error.text);
        return;
    }
    char spool[PATH_MAX], retired[PATH_MAX] = "";
    spool_of_job(id, context->policy ? context->policy->spool : POLICY_SPOOL_DEFAULT, spool);
    spool_forget_job(id);
    if (access(spool, F_OK) < 0)
        return;
    if (spool_check(spool, false, &error) < 0) {
        context->say("%s", error.text);
        return;
    }
    bool node_was_whole = end_own_job(context, spool, id, end, deadline, retired);
    retry_stranded(context, spool, retired, node_was_whole, deadline);
}
