/* What happens where a job was submitted, before it starts and after it ends. */
#include <string.h>
#include <unistd.h>

#include "common/process.h"
#include "database/profile.h"
#include "job/exchange.h"
#include "job/folder.h"
#include "job/reports.h"
#include "job/scheduler.h"

/* Between questions to the scheduler, whether there is anything left to wait for. */
#define ASK_SECONDS 2

static int plan(const struct job_context *context, struct facts *facts, struct error *error)
{
    struct spec spec;
    return spec_parse(&spec, facts->profile, nullptr, error) < 0
               ? -1
               : folder_plan(context->policy, &spec, facts, error);
}

int job_check_results(const struct job_context *context, const struct facts *facts, struct error *error)
{
    struct facts planned = *facts;
    if (plan(context, &planned, error) < 0)
        return -1;
    /* A folder that is missing here, right from the top, may be on storage that only the nodes mount. */
    char top[PATH_MAX];
    if (path_format(top, error, "/%.*s", (int)strcspn(planned.results + 1, "/"), planned.results + 1) < 0)
        return -1;
    if (access(top, F_OK) < 0)
        return 0;
    if (folder_check_writable(planned.results, error) == 0)
        return 0;
    struct error cause = *error;
    return error_set(error, "%s; run the job elsewhere, or end the profile with out=DIR", cause.text);
}

static bool is_finished(const char *folder)
{
    struct exchange exchange;
    bool busy = exchange_open(&exchange, folder) && (exchange.running || exchange.done);
    exchange_close(&exchange);
    char path[PATH_MAX];
    struct error ignored;
    return !busy && path_format(path, &ignored, "%s/" PROFILE_FILE_NAME, folder) == 0 &&
           access(path, F_OK) == 0;
}

/* Returns false at the deadline. */
static bool await_epilogues(const struct facts *facts, uint64_t deadline)
{
    uint64_t ask_at = process_deadline_in(ASK_SECONDS);
    for (unsigned pause = 0; process_now() < deadline; process_pause(&pause, 100)) {
        if (is_finished(facts->results))
            return true;
        if (process_now() < ask_at)
            continue;
        if (scheduler_state(facts->label) == JOB_OVER)
            return true;
        ask_at = process_deadline_in(ASK_SECONDS);
    }
    return false;
}

int job_await(const struct job_context *context, const struct facts *facts, uint64_t seconds, FILE *out,
              struct error *error)
{
    struct facts planned = *facts;
    if (plan(context, &planned, error) < 0)
        return -1;
    /* The nodes claim it before the first task starts. */
    if (!folder_find(&planned)) {
        context->say("this host has no results in %s. If the job was measured, look there on its nodes; "
                     "out=DIR names a folder that they share",
                     planned.results);
        return 0;
    }
    /* The summary names the folder from here, where --chdir has not led. */
    if (!getcwd(planned.work_dir, sizeof planned.work_dir))
        planned.work_dir[0] = '\0';
    if (context->policy && context->policy->epilogue_deadline < seconds)
        seconds = context->policy->epilogue_deadline + 1;
    bool over = await_epilogues(&planned, process_deadline_in(seconds));
    if (is_finished(planned.results))
        return reports_print_summary(context, &planned, out, error);
    if (over)
        context->say("the job's nodes did not finish its results. To do that, run: rankprof reduce %s",
                     planned.results);
    else
        context->say("the results are late. To see them, run: rankprof report %s", planned.results);
    return 0;
}
