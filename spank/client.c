/* In srun, sbatch and salloc, as the user. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/printable.h"
#include "common/task.h"
#include "policy/decide.h"
#include "spank/controller.h"
#include "spank/plugin.h"
#include "spank/request.h"

#define PROFILE_NAME (&ENV_SLURM_PROFILE[strlen("SLURM_SPANK_")])
/* Where Slurm keeps a plugin's option for the commands inside a job. */
#define SLURMS_COPY "_SLURM_SPANK_OPTION_" OPTION_NAME "_" OPTION_NAME
#define CHECK_SECONDS 10
#define AWAIT_SECONDS 120

static struct {
    char *typed;         /* the last profile among the options */
    unsigned components; /* of a heterogeneous job, that have been parsed */
    bool new_job;
    char profile[SPEC_TEXT_SIZE]; /* as sent to the nodes, or "" */
    bool asked, quiet;
    uint32_t job_id, enclosing_job_id;
    pid_t pid;
} client;

static uint32_t job_id_in_environment(void)
{
    const char *id = getenv("SLURM_JOB_ID");
    return id ? (uint32_t)strtoul(id, nullptr, 10) : 0;
}

void client_init(void)
{
    /* Or else an inherited option could not be told from one that was typed. */
    unsetenv(SLURMS_COPY);
    unsetenv("SLURM_SPANK_" SLURMS_COPY);
    client.pid = getpid();
    client.enclosing_job_id = job_id_in_environment();
    request_adopt_profile_option();
}

int client_take_option(int, const char *text, int remote)
{
    if (remote || !text)
        return 0;
    free(client.typed);
    client.typed = strdup(text);
    return 0;
}

[[noreturn]] static void refuse(char *reason)
{
    slurm_error("rankprof: %s", printable(reason));
    client.asked = false;
    exit(EXIT_FAILURE);
}

/* The first reaches srun's tasks, and the second survives sbatch's --export-file. */
static void send(spank_t spank, const char *variable, const char *name, const char *value)
{
    if (value) {
        setenv(variable, value, 1);
        spank_job_control_setenv(spank, name, value, 1);
    } else if (getenv(variable)) {
        unsetenv(variable);
        spank_job_control_unsetenv(spank, name);
    }
}

static void decide(struct decision *decision)
{
    char account[FACT_SIZE], partition[FACT_SIZE];
    struct policy_job job = {
        .profile = client.typed,
        .uid = getuid(),
        .gid = getgid(),
        .account = request_get("account", account, sizeof account),
        .partition = request_get("partition", partition, sizeof partition),
        .array_size = request_array_size(),
        .user_presets = true,
    };
    struct error error;
    struct policy *policy = policy_load(plugin_config, &error);
    policy_decide(policy, &error, &job, decision);
    if (policy)
        policy_free(policy);
}

/* False when it is not here; it may be on the nodes. */
static bool find_work_dir(char folder[PATH_MAX])
{
    char chosen[PATH_MAX];
    return realpath(request_get("chdir", chosen, sizeof chosen) ? chosen : ".", folder);
}

static void check_results_folder(void)
{
    struct facts facts = {.id = "0", .uid = getuid(), .gid = getgid()};
    SET_TEXT(facts.profile, client.profile);
    request_get("job-name", facts.name, sizeof facts.name);
    if (!find_work_dir(facts.work_dir))
        return;
    struct process_output output;
    struct error error;
    if (plugin_run("check", (const char *[]){nullptr}, &facts, CHECK_SECONDS, &output, &error) ==
        JOB_EXIT_REFUSED) {
        plugin_log(output.err);
        client.asked = false;
        exit(EXIT_FAILURE);
    }
    process_output_free(&output);
}

/* The nodes know only the job's working directory, and the script may have left it. */
static void anchor_results(char out[PATH_MAX])
{
    char folder[PATH_MAX], anchored[2 * PATH_MAX], *end = anchored;
    if (!out[0] || out[0] == '/' || (out[0] == '~' && (!out[1] || out[1] == '/')) || !find_work_dir(folder))
        return;
    for (const char *at = folder; *at; at++) {
        if (*at == '%')
            *end++ = '%';
        *end++ = *at;
    }
    *end = '\0';
    struct error error;
    if (path_format(folder, &error, "%s/%s", anchored, out) < 0)
        refuse(error.text);
    memcpy(out, folder, PATH_MAX);
}

static void admit(spank_t spank, bool first)
{
    struct decision decision;
    decide(&decision);
    if (decision.verdict == VERDICT_REFUSED)
        refuse(decision.message.text);
    client.asked = decision.verdict == VERDICT_ASKED;
    client.quiet = decision.spec.quiet;
    char profile[SPEC_TEXT_SIZE] = "off";
    if (client.asked && !client.new_job)
        anchor_results(decision.spec.out);
    if (client.asked)
        spec_format(&decision.spec, profile);
    if (!first && strcmp(profile, client.profile) != 0)
        refuse((char[]){"a heterogeneous job has one profile: give it with the first component"});
    SET_TEXT(client.profile, profile);
    send(spank, ENV_SLURM_PROFILE, PROFILE_NAME, profile);
    if (first && client.asked && (client.new_job || decision.spec.out[0]))
        check_results_folder();

    /* Inside an allocation --exclusive means something else, and the nodes are what they are. */
    bool widened = client.asked && decision.whole_nodes && client.new_job && request_whole_nodes();
    if (widened)
        send(spank, ENV_WIDENED, WIDENED_NAME, "1");
    if (first && decision.message.text[0] && (widened || !decision.whole_nodes))
        slurm_info("rankprof: %s", printable(decision.message.text));
    char set[32];
    if (first && client.asked && request_get("no-shell", set, sizeof set))
        slurm_info("rankprof: with --no-shell no step inherits the profile, so give it to each srun too");
}

void client_options_read(spank_t spank)
{
    bool first = client.components++ == 0;
    char id[32];
    uint32_t job_id =
        request_get("jobid", id, sizeof id) ? (uint32_t)strtoul(id, nullptr, 10) : client.enclosing_job_id;
    if (first)
        client.new_job = spank_context() == S_CTX_ALLOCATOR || !job_id;
    /* Another job inherits nothing from a profiled one. A heterogeneous job has an id for each component. */
    if (first && (client.new_job || (job_id != client.enclosing_job_id && !getenv("SLURM_HET_SIZE")))) {
        send(spank, ENV_SLURM_PROFILE, PROFILE_NAME, nullptr);
        send(spank, ENV_WIDENED, WIDENED_NAME, nullptr);
    }
    send(spank, ENV_INHERITS, INHERITS_NAME, !client.typed && getenv(ENV_SLURM_PROFILE) ? "1" : nullptr);
    if (client.typed)
        admit(spank, first);
}

void client_step_created(spank_t spank)
{
    if (!client.job_id)
        spank_get_item(spank, S_JOB_ID, &client.job_id);
}

static void await_results(uint32_t job_id)
{
    struct facts facts = {};
    struct error error;
    bool running;
    if (controller_describe_job(job_id, &facts, &running, &error) < 0 || running) {
        slurm_info("rankprof: to see the results, run: rankprof report %u", job_id);
        return;
    }
    SET_TEXT(facts.profile, client.profile);
    if (plugin_run("await", (const char *[]){nullptr}, &facts, AWAIT_SECONDS, nullptr, &error) < 0)
        slurm_info("rankprof: %s. To see the results, run: rankprof report %u", error.text, job_id);
}

void client_exit(void)
{
    if (!client.asked || getpid() != client.pid)
        return;
    if (strcmp(program_invocation_short_name, "salloc") == 0 &&
        job_id_in_environment() != client.enclosing_job_id)
        client.job_id = job_id_in_environment();
    const char *environment = getenv("ENVIRONMENT");
    bool in_batch_job = environment && strcmp(environment, "BATCH") == 0;
    if (client.job_id && client.new_job)
        await_results(client.job_id);
    else if (client.job_id && !in_batch_job && !client.quiet)
        slurm_info("rankprof: the results come when the job ends. To see them now, run: rankprof report %u",
                   client.job_id);
}
