#include "cli/opened.h"

#include "cli/context.h"
#include "cli/progress.h"
#include "database/profile.h"
#include "report/redact.h"

int opened_open(struct opened *opened, const char *what, bool redacted, struct error *error)
{
    struct job_context context = cli_job_context();
    *opened = (struct opened){.settings.what = redacted ? nullptr : what};
    progress_begin("reading the profile");
    if (job_locate(&context, what, &opened->located, error) < 0)
        return -1;
    opened->pool = pool_create();
    opened->settings.rules =
        pool_adopt(opened->pool, job_report_rules(context.policy, &opened->settings.rule_count));
    if (opened->located.elements)
        return 0;

    opened->profile = profile_open(opened->located.profile, error);
    /* A snapshot goes now, while it is open, so that a closed pipe or an interrupt leaves none behind. */
    job_locate_done(&opened->located);
    if (!opened->profile) {
        opened_close(opened);
        return -1;
    }
    opened->profile->on_rank = progress_count;
    if (redacted)
        redact(opened->pool, opened->profile);
    return 0;
}

int opened_open_one(struct opened *opened, const char *what, bool redacted, struct error *error)
{
    if (opened_open(opened, what, redacted, error) < 0)
        return -1;
    if (opened->profile)
        return 0;
    error_set(error, "%s is a job array; name one of its elements, such as %s", what,
              opened->located.elements[0].profile);
    opened_close(opened);
    return -1;
}

void opened_close(struct opened *opened)
{
    if (opened->profile)
        profile_close(opened->profile);
    job_locate_done(&opened->located);
    pool_free(opened->pool);
    *opened = (struct opened){};
}
