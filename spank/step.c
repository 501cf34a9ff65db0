/* In slurmstepd: as root before a step's tasks start, then as the user in each task. */
#include <inttypes.h>
#include <slurm/slurm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/task.h"
#include "policy/decide.h"
#include "spank/controller.h"
#include "spank/plugin.h"

#define BEGIN_SECONDS 30
#define CANCEL_SECONDS 10
#define NUMBER_SIZE 24

/* What the tasks, which are forked later, are to do. */
static struct {
    struct process_output begun; /* their environment, and messages */
    bool asked, refused, script;
    char key[STEP_NAME_SIZE], node[FACT_SIZE];
    uint32_t size;
} step;

static const char *job_variable(spank_t spank, const char *name)
{
    char **environment = nullptr;
    spank_get_item(spank, S_JOB_ENV, &environment);
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    return nullptr;
}

static uint64_t job_number(spank_t spank, const char *name)
{
    const char *text = job_variable(spank, name);
    return text ? strtoull(text, nullptr, 10) : 0;
}

static uint32_t item(spank_t spank, spank_item_t which)
{
    uint32_t value = 0;
    spank_get_item(spank, which, &value);
    return value;
}

static char **step_command(spank_t spank)
{
    static char *none[] = {"", nullptr};
    int count = 0;
    char **words = nullptr;
    spank_get_item(spank, S_JOB_ARGV, &count, &words);
    return count > 0 && words && words[0] ? words : none;
}

/* `rankprof report`, `reduce` and `doctor` reach the nodes by running these. */
static bool is_our_own_step(spank_t spank)
{
    char **command = step_command(spank);
    return strcmp(command[0], RANKPROF_PATH) == 0 && command[1] &&
           (strcmp(command[1], "job") == 0 || strcmp(command[1], "doctor") == 0);
}

/* The user's own `rankprof run` has started this srun. */
static bool is_profiled_by_user(spank_t spank)
{
    const char *preload = job_variable(spank, "LD_PRELOAD");
    return preload && strstr(preload, COLLECTOR_NAME) && job_variable(spank, ENV_SPOOL_BY_HOST);
}

static bool read_kept_facts(spank_t spank, const struct policy *policy, struct facts *facts)
{
    /* A requeued job can meet what it left on a node that failed. */
    return plugin_read_kept_facts(policy, item(spank, S_JOB_ID), facts) &&
           facts->uid == item(spank, S_JOB_UID) && facts->attempt == job_number(spank, "SLURM_RESTART_COUNT");
}

static int gather_facts(spank_t spank, struct facts *facts, struct error *error)
{
    *facts = (struct facts){};
    const char *node = getenv("SLURMD_NODENAME");
    if (node)
        SET_TEXT(facts->node, node);
    else if (gethostname(facts->node, sizeof facts->node - 1) == 0)
        facts->node[strcspn(facts->node, ".")] = '\0';
    char *cores = nullptr;
    spank_get_item(spank, S_JOB_ALLOC_CORES, &cores);
    if (controller_describe_job(item(spank, S_JOB_ID), facts, nullptr, error) < 0 ||
        controller_describe_node(cores ? cores : "", facts, error) < 0)
        return -1;
    spank_get_item(spank, S_JOB_ALLOC_MEM, &facts->node_memory);
    facts->node_memory <<= 20;
    facts->array_size = job_number(spank, "SLURM_ARRAY_TASK_COUNT");
    if (!job_variable(spank, ENV_WIDENED))
        facts->requested_cores = facts->allocated_cores;
    if (!facts->command[0] && !step.script)
        facts_set_command(facts, step_command(spank));
    return 0;
}

static void name_step(uint32_t id, uint64_t attempt)
{
    int length = step.script
                     ? snprintf(step.key, sizeof step.key, id == SLURM_BATCH_SCRIPT ? "batch" : "interactive")
                     : snprintf(step.key, sizeof step.key, "%u", id);
    /* Slurm numbers a requeued job's steps from 0 again. */
    if (attempt)
        snprintf(step.key + length, sizeof step.key - (size_t)length, "-restart%" PRIu64, attempt);
}

/* SPANK counts only this component's tasks of a heterogeneous step. */
static uint32_t count_tasks(spank_t spank)
{
    uint32_t here = item(spank, S_JOB_TOTAL_TASK_COUNT);
    uint64_t all = job_number(spank, "SLURM_STEP_NUM_TASKS");
    return all > here && all <= INT32_MAX ? (uint32_t)all : here;
}

static bool is_heterogeneous(spank_t spank)
{
    return !step.script && step.size > item(spank, S_JOB_TOTAL_TASK_COUNT);
}

static int begin(spank_t spank, const struct policy *policy, const char *profile, struct error *error)
{
    struct facts facts;
    if (!read_kept_facts(spank, policy, &facts) && gather_facts(spank, &facts, error) < 0)
        return -1;
    name_step(item(spank, S_JOB_STEPID), facts.attempt);
    step.size = step.script ? 1 : count_tasks(spank);
    SET_TEXT(step.node, facts.node);
    char size[NUMBER_SIZE], size_on_node[NUMBER_SIZE], index[NUMBER_SIZE];
    snprintf(size, sizeof size, "%u", step.size);
    snprintf(size_on_node, sizeof size_on_node, "%u", item(spank, S_JOB_LOCAL_TASK_COUNT));
    snprintf(index, sizeof index, "%u", item(spank, S_JOB_NODEID));
    const char *words[16] = {"--step", step.key,         "--program",  step_command(spank)[0], "--size",
                             size,     "--size-on-node", size_on_node, "--node-index",         index};
    size_t count = 10;
    if (step.script)
        words[count++] = "--script";
    if (job_variable(spank, ENV_INHERITS))
        words[count++] = "--inherits";
    if (profile) {
        words[count++] = "--profile";
        words[count++] = profile;
    }
    int status = plugin_run("begin", words, &facts, BEGIN_SECONDS, &step.begun, error);
    step.refused = profile && status == JOB_EXIT_REFUSED;
    return status;
}

/* Other steps cost the controller no request, and the node no process. */
static bool concerns_us(spank_t spank, const struct policy *policy)
{
    bool by_default = policy && policy->enabled && policy->has_default && !is_profiled_by_user(spank);
    /* A job whose epilogue never ran must not leave perf events open to the next. */
    return step.asked || by_default || access(SAVED_PARANOID, F_OK) == 0;
}

void step_init(spank_t spank)
{
    uint32_t id = item(spank, S_JOB_STEPID);
    if (id == SLURM_EXTERN_CONT || is_our_own_step(spank))
        return;
    step.script = id == SLURM_BATCH_SCRIPT || id == SLURM_INTERACTIVE_STEP;
    const char *profile = job_variable(spank, ENV_SLURM_PROFILE);
    step.asked = profile && strcmp(profile, "off") != 0;

    struct error error;
    struct policy *policy = policy_load(plugin_config, &error);
    if (concerns_us(spank, policy) && begin(spank, policy, profile, &error) < 0) {
        free(step.begun.err);
        if (asprintf(&step.begun.err, "rankprof: this step may go unmeasured: %s\n", error.text) < 0)
            step.begun.err = nullptr;
    }
    if (!step.refused)
        plugin_log(step.begun.err);
    if (policy)
        policy_free(policy);
}

static void set_preload(spank_t spank, const char *collector)
{
    char *preload = task_preload(job_variable(spank, "LD_PRELOAD"), collector);
    if (preload && *preload)
        spank_setenv(spank, "LD_PRELOAD", preload, 1);
    else if (preload)
        spank_unsetenv(spank, "LD_PRELOAD");
    free(preload);
}

/* The node's place among all components of a heterogeneous step is known only now, after it was marked. */
static void select_node_again(spank_t spank)
{
    const char *profile = job_variable(spank, ENV_SLURM_PROFILE);
    struct spec spec;
    struct error ignored;
    if (!step.asked || !profile || spec_parse(&spec, profile, nullptr, &ignored) < 0)
        return;
    if (spec_selects_node(&spec, step.node, (uint32_t)job_number(spank, "SLURM_NODEID")))
        spank_unsetenv(spank, ENV_NODE_MARK);
    else
        spank_setenv(spank, ENV_NODE_MARK, "none", 1);
}

static void instruct_collector(spank_t spank, char *lines)
{
    for (char *line; (line = strsep(&lines, "\n")) && strchr(line, '=');) {
        const char *name = strsep(&line, "=");
        if (strcmp(name, "LD_PRELOAD") == 0)
            set_preload(spank, line);
        else
            spank_setenv(spank, name, line, 1);
    }
    /* Unlike SPANK's own task id, this runs on through the components of a heterogeneous step. */
    char task[STEP_NAME_SIZE + 2 * NUMBER_SIZE];
    snprintf(task, sizeof task, "%s:%" PRIu64 ":%u", step.key,
             step.script ? 0 : job_number(spank, "SLURM_PROCID"), step.size);
    spank_setenv(spank, ENV_TASK, task, 1);
    if (is_heterogeneous(spank))
        select_node_again(spank);
}

static bool is_inside(const char *path, const char *folder)
{
    size_t length = folder ? strlen(folder) : 0;
    return length && strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length - 1] == '/');
}

/* Jobs clear their temporary folders, and job_container/tmpfs hides them from the epilogue. */
static void keep_program(spank_t spank)
{
    const char *program = step_command(spank)[0], *spool = job_variable(spank, ENV_SPOOL);
    char path[PATH_MAX];
    if (!spool || !strchr(program, '/') || !realpath(program, path))
        return;
    if (!is_inside(path, "/tmp") && !is_inside(path, "/var/tmp") && !is_inside(path, "/dev/shm") &&
        !is_inside(path, job_variable(spank, "TMPDIR")) && !strstr(path, "/slurm_bcast_"))
        return;
    /* If this fails and the program is missed, the report says so. */
    struct process_output output;
    struct error ignored;
    plugin_run("keep", (const char *[]){"--program", path, spool, nullptr}, nullptr, BEGIN_SECONDS, &output,
               &ignored);
    process_output_free(&output);
}

/* Through the controller: sent from here, this node's signal can end scancel before the others get theirs. */
static void cancel_in_job(uint32_t job_id, uint32_t step_id)
{
    char id[2 * NUMBER_SIZE];
    snprintf(id, sizeof id, "%u.%u", job_id, step_id);
    struct error ignored;
    plugin_spawn(
        (const char *[]){(SLURM_BINDIR "/scancel"), "--quiet", "--ctld", "--signal=KILL", id, nullptr},
        CANCEL_SECONDS, nullptr, &ignored);
}

/* The step's other nodes may be whole, and their tasks would wait for ours until the time limit. */
static void cancel_step(spank_t spank)
{
    uint32_t job_id = item(spank, S_JOB_ID), step_id = item(spank, S_JOB_STEPID), others[COMPONENTS_MAX];
    size_t count = is_heterogeneous(spank) ? controller_list_other_components(job_id, others) : 0;
    for (size_t i = 0; i < count; i++)
        cancel_in_job(others[i], step_id);
    /* Last, since it ends this process. */
    cancel_in_job(job_id, step_id);
}

void step_task_init(spank_t spank)
{
    bool first_here = item(spank, S_TASK_ID) == 0;
    if (step.asked && step.begun.err && first_here)
        (void)!write(STDERR_FILENO, step.begun.err, strlen(step.begun.err));
    if (step.refused && first_here && step.size > item(spank, S_JOB_LOCAL_TASK_COUNT))
        cancel_step(spank);
    if (step.refused)
        _exit(EXIT_FAILURE);
    if (is_our_own_step(spank))
        spank_setenv(spank, "RANKPROF_CONFIG", plugin_config, 1);

    bool measured = step.begun.out && *step.begun.out;
    if (measured || job_variable(spank, ENV_SCHEDULED)) {
        for (const char *const *name = task_instructions; *name; name++)
            spank_unsetenv(spank, *name);
        set_preload(spank, nullptr);
    }
    if (measured)
        instruct_collector(spank, step.begun.out);
    if (measured && first_here && !step.script)
        keep_program(spank);
}
