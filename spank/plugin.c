/* The entry points, and the running of `rankprof`. */
#include "spank/plugin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"
#include "common/util.h"

#define ARGUMENTS_MAX 96

EXPORTED const char plugin_name[] = OPTION_NAME;
EXPORTED const char plugin_type[] = "spank";
EXPORTED const unsigned int plugin_version = SLURM_VERSION_NUMBER;

const char *plugin_config = POLICY_PATH;

static bool in_client(void)
{
    return spank_context() == S_CTX_LOCAL || spank_context() == S_CTX_ALLOCATOR;
}

int plugin_spawn(const char *const *argv, uint64_t seconds, struct process_output *output,
                 struct error *error)
{
    char slurm_conf_variable[PATH_MAX + 16];
    const char *environment[] = {"PATH=" SLURM_BINDIR ":/usr/local/bin:/usr/bin:/bin", nullptr, nullptr};
    if (getenv("SLURM_CONF")) {
        snprintf(slurm_conf_variable, sizeof slurm_conf_variable, "SLURM_CONF=%s", getenv("SLURM_CONF"));
        environment[1] = slurm_conf_variable;
    }
    return process_run(argv, in_client() ? nullptr : environment, process_deadline_in(seconds), output,
                       error);
}

int plugin_run(const char *verb, const char *const *words, const struct facts *facts, uint64_t seconds,
               struct process_output *output, struct error *error)
{
    const char *argv[ARGUMENTS_MAX + 1] = {RANKPROF_PATH, "job", verb, "--config", plugin_config};
    size_t count = 5, size = 0;
    while (*words)
        argv[count++] = *words++;
    char *items = facts ? facts_format(facts, &size) : nullptr;
    for (const char *item = items; items && item < items + size && count < ARGUMENTS_MAX;
         item += strlen(item) + 1)
        argv[count++] = item;
    int status = plugin_spawn(argv, seconds, output, error);
    free(items);
    return status;
}

bool plugin_read_kept_facts(const struct policy *policy, uint32_t job_id, struct facts *facts)
{
    char path[PATH_MAX];
    struct error ignored;
    /* Root goes by the link, which is made only once the spool has been found safe. */
    const char *jobs = geteuid() == 0 || !policy ? RUNNING_JOBS : policy->spool;
    return path_format(path, &ignored, "%s/%u/" FACTS_FILE, jobs, job_id) == 0 &&
           facts_read(facts, AT_FDCWD, path, &ignored) == 0;
}

void plugin_log(const char *lines)
{
    while (lines && *lines) {
        int length = (int)strcspn(lines, "\n");
        slurm_error("%.*s", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

static void read_arguments(int argc, char **argv)
{
    for (int i = 0; i < argc; i++)
        if (strncmp(argv[i], "config=", strlen("config=")) == 0)
            plugin_config = argv[i] + strlen("config=");
        else if (spank_context() == S_CTX_SLURMD)
            slurm_error("rankprof: unknown plugin argument '%s'; the only one is config=PATH", argv[i]);
}

EXPORTED int slurm_spank_init(spank_t spank, int argc, char **argv)
{
    static struct spank_option option = {
        .name = OPTION_NAME,
        .arginfo = "SPEC",
        .usage = "Profile the job, as in --rankprof=hotspots,rank=0-3. --profile=SPEC is the same.",
        .has_arg = 1,
        .cb = client_take_option,
    };
    read_arguments(argc, argv);
    if (in_client() || spank_remote(spank) == 1)
        spank_option_register(spank, &option);
    if (in_client())
        client_init();
    return 0;
}

EXPORTED int slurm_spank_init_post_opt(spank_t spank, int, char **)
{
    if (in_client())
        client_options_read(spank);
    else if (spank_remote(spank) == 1)
        step_init(spank);
    return 0;
}

EXPORTED int slurm_spank_local_user_init(spank_t spank, int, char **)
{
    client_step_created(spank);
    return 0;
}

EXPORTED int slurm_spank_task_init(spank_t spank, int, char **)
{
    step_task_init(spank);
    return 0;
}

EXPORTED int slurm_spank_exit(spank_t, int, char **)
{
    if (in_client())
        client_exit();
    return 0;
}

EXPORTED int slurm_spank_job_epilog(spank_t spank, int argc, char **argv)
{
    read_arguments(argc, argv);
    epilog_run(spank);
    return 0;
}
