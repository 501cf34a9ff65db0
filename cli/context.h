/* The job layer's context, for a command that a user runs. */
#pragma once

#include "cli/cli.h"
#include "job/job.h"

/* A user's own results do not depend on the site's policy being sound, so it is then left out. */
static inline struct job_context cli_job_context(void)
{
    static struct policy *policy;
    struct error ignored;
    if (!policy)
        policy = policy_load(policy_user_path(), &ignored);
    return (struct job_context){policy, cli_say};
}
