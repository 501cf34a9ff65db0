/* As root on each of a job's nodes, when it has ended, whether it was profiled or not. */
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/files.h"
#include "spank/controller.h"
#include "spank/plugin.h"

/* This many nodes of a job ask the controller how it ended. */
#define ASKING_NODES 4
/* For `rankprof` to start and stop in. */
#define MARGIN_SECONDS 2
#define ASK_SECONDS 5
#define SECONDS_WITHOUT_POLICY 60

/* Slurm's own copy of its configuration; weak, since it is no part of SPANK. */
extern slurm_conf_t slurm_conf __attribute__((weak, visibility("default")));

/* Slurm drains a node whose epilogue takes longer than its own limit. */
static uint64_t seconds_allowed(const struct policy *policy)
{
    uint64_t seconds = policy ? policy->epilogue_deadline : SECONDS_WITHOUT_POLICY;
#ifdef HAVE_SLURM_CONF_T_EPILOG_TIMEOUT
    uint64_t limit = &slurm_conf ? slurm_conf.epilog_timeout : NO_VAL16;
#else
    uint64_t limit = &slurm_conf ? slurm_conf.prolog_epilog_timeout : NO_VAL16;
#endif
    if (limit && limit < NO_VAL16 && limit < seconds + MARGIN_SECONDS + 1)
        return limit > MARGIN_SECONDS + 1 ? limit - MARGIN_SECONDS - 1 : 1;
    return seconds;
}

static bool holds_jobs(const char *folder)
{
    struct listing listing;
    listing_read(&listing, AT_FDCWD, folder);
    bool found = false;
    for (int i = 0; i < listing.count; i++)
        found |= LISTING_NAME(listing, i)[0] >= '0' && LISTING_NAME(listing, i)[0] <= '9';
    listing_free(&listing);
    return found;
}

struct answers {
    uint64_t seconds_allowed;
    char ending[FACT_SIZE];
};

static void answer(uint32_t job_id, const struct policy *policy, struct answers *answers)
{
    /* Slurm 26.05 gives this process only a part of its configuration, and no means to make requests. */
    slurm_fini();
    slurm_init(nullptr);
    answers->seconds_allowed = seconds_allowed(policy);
    alarm((unsigned)answers->seconds_allowed / 4 + 1);
    struct facts facts;
    if (plugin_read_kept_facts(policy, job_id, &facts) && facts.node_index < ASKING_NODES)
        controller_describe_ending(job_id, answers->ending);
}

/* In a process of its own: Slurm's library exits on a fault and waits long for a controller that is
 * down, and either would drain the node. */
static void ask_slurm(uint32_t job_id, const struct policy *policy, struct answers *answers)
{
    struct answers *shared =
        mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return;
    *shared = *answers;
    pid_t pid = fork();
    if (pid == 0) {
        answer(job_id, policy, shared);
        _exit(EXIT_SUCCESS);
    }
    struct error ignored;
    if (pid > 0)
        process_wait(pid, "Slurm", process_deadline_in(ASK_SECONDS), &ignored);
    *answers = *shared;
    munmap(shared, sizeof *shared);
}

static void end_job(uint32_t job_id, const struct policy *policy)
{
    uint64_t started = process_now();
    struct answers answers = {.seconds_allowed = seconds_allowed(policy)};
    ask_slurm(job_id, policy, &answers);
    uint64_t spent = (process_now() - started) / 1000;
    uint64_t allowed = answers.seconds_allowed > spent ? answers.seconds_allowed - spent : 1;

    char id[16], seconds[24];
    snprintf(id, sizeof id, "%u", job_id);
    snprintf(seconds, sizeof seconds, "%u", (unsigned)allowed);
    struct process_output output;
    struct error error;
    const char *words[] = {"--ending", answers.ending, "--seconds", seconds, id, nullptr};
    if (plugin_run("end", words, nullptr, allowed + MARGIN_SECONDS, &output, &error) < 0)
        slurm_error("rankprof: job %u: %s", job_id, error.text);
    plugin_log(output.err);
    process_output_free(&output);
}

void epilog_run(spank_t spank)
{
    uint32_t job_id;
    if (spank_get_item(spank, S_JOB_ID, &job_id) != ESPANK_SUCCESS)
        return;
    struct error ignored;
    struct policy *policy = policy_load(plugin_config, &ignored);
    if (holds_jobs(RUNNING_JOBS) || (policy && holds_jobs(policy->spool)))
        end_job(job_id, policy);
    if (policy)
        policy_free(policy);
}
