/* PBS's hooks. What has to be known of PBS is in rankprof-pbs. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/facts.h"
#include "common/util.h"
#include "doctor/checks.h"
#include "doctor/nodes.h"
#include "job/pbs.h"

#define REINSTALL "as root on the PBS server, run: rankprof-pbs install"

static const char adapter[] = PBS_ADAPTER;

static size_t launcher(struct pool *pool, const struct node_request *request, const char *node, const char *,
                       const char **argv)
{
    const char *words[] = {
        adapter,
        "run",
        pool_printf(pool, "--wait=%u", request->wait),
        pool_printf(pool, "--queue=%s", request->partition ? request->partition : ""),
        pool_printf(pool, "--project=%s", request->account ? request->account : ""),
        node,
        "--",
    };
    memcpy(argv, words, sizeof words);
    return ARRAY_SIZE(words);
}

static const struct cluster pbs = {
    .list_nodes = (const char *[]){adapter, "nodes", nullptr},
    .takes_jobs = pbs_node_takes_jobs,
    .launcher = launcher,
};

void check_pbs(struct checkup *checkup)
{
    if (!pbs_is_configured())
        return;
    checkup->cluster = checkup->cluster ? checkup->cluster : &pbs;
    char *said;
    int status =
        checkup_run(checkup->pool, (const char *[]){adapter, "check", nullptr}, DOCTOR_ASK_SECONDS, &said);
    checkup->runs_jobs |= getenv("PBS_JOBID") != nullptr;
    if (status) {
        note_fault(checkup, "%s\n" REINSTALL, said);
        return;
    }
    note_ok(checkup, "%s", strsep(&said, "\n"));
    for (char *line; (line = strsep(&said, "\n"));) {
        const char *key = strsep(&line, ":");
        if (line && strcmp(key, "policy") == 0 && !checkup->config)
            checkup->config = line + 1;
        checkup->runs_jobs |= line && strcmp(key, "mom") == 0;
    }
}

/* Only root can see a mom's hooks, but inside a job anyone can see whether ours has run. */
void check_pbs_job(struct checkup *checkup)
{
    const char *job = getenv("PBS_JOBID");
    struct stat link;
    if (checkup->cluster != &pbs || !job || !checkup->policy || !checkup->policy->enabled)
        return;
    if (lstat(pool_printf(checkup->pool, RUNNING_JOBS "/%s", job), &link))
        note_fault(checkup,
                   "the mom's hook did not prepare this job\nlook for rankprof in this mom's log; if "
                   "it is not there, " REINSTALL);
    else
        note_ok(checkup, "the mom's hook prepared this job");
}
