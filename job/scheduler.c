#include "job/scheduler.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/process.h"
#include "common/util.h"
#include "job/order.h"
#include "job/user.h"

#define QUERY_SECONDS 20
#define STEP_SECONDS 600
#define NODE_SAYS "rankprof: "

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The variables of a job that the caller is in, and the caller's own defaults, would count as options. */
static bool steers_slurm(const char *variable)
{
    static const char *const prefixes[] = {"SLURM_", "SRUN_", "SQUEUE_", "SINFO_"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (starts_with(variable, prefixes[i]))
            return !starts_with(variable, "SLURM_CONF") && !starts_with(variable, "SLURM_JWT");
    return false;
}

int scheduler_run(const char *const *argv, uint64_t seconds, struct process_output *output,
                  struct error *error)
{
    size_t count = 0;
    while (environ[count])
        count++;
    const char **environment = calloc(count + 1, sizeof *environment);
    *output = (struct process_output){};
    if (!environment) {
        error_errno(error, "cannot run %s", argv[0]);
        return -1;
    }
    for (size_t i = 0, kept = 0; i < count; i++)
        if (!steers_slurm(environ[i]))
            environment[kept++] = environ[i];
    int status = process_run(argv, environment, process_deadline_in(seconds), output, error);
    free(environment);
    return status;
}

static int run_slurm(const char *const *argv, uint64_t seconds, struct process_output *output,
                     struct error *error)
{
    int status = scheduler_run(argv, seconds, output, error);
    if (status > 0)
        error_set(error, "%.*s", (int)strcspn(output->err, "\n"),
                  output->err[0] ? output->err : "Slurm refused");
    return status ? -1 : 0;
}

/* A line for each component of the job. */
static int query(const char *label, const char *format, struct process_output *output, struct error *error)
{
    const char *argv[] = {"squeue", "--noheader", "--all", "--states=all", "--jobs",
                          label,    "--format",   format,  nullptr};
    return run_slurm(argv, QUERY_SECONDS, output, error);
}

static enum job_state state_named(const char *name)
{
    static const struct {
        const char *name;
        enum job_state state;
    } states[] = {
        {"RUNNING ", JOB_RUNNING},  {"SUSPENDED ", JOB_RUNNING},   {"STOPPED ", JOB_RUNNING},
        {"RESIZING ", JOB_RUNNING}, {"SIGNALING ", JOB_RUNNING},   {"COMPLETING ", JOB_ENDING},
        {"PENDING ", JOB_WAITING},  {"CONFIGURING ", JOB_WAITING}, {"REQUEUE", JOB_WAITING},
    };
    for (size_t i = 0; i < ARRAY_SIZE(states); i++)
        if (starts_with(name, states[i].name))
            return states[i].state;
    return JOB_OVER;
}

enum job_state scheduler_state(const char *label)
{
    struct process_output output;
    struct error error;
    enum job_state state = JOB_OVER;
    if (query(label, "%T %i", &output, &error) < 0 && !strstr(error.text, "Invalid job id"))
        state = JOB_UNKNOWN;
    char *rest = state == JOB_UNKNOWN ? nullptr : output.out;
    for (char *line; (line = strsep(&rest, "\n")) && *line;)
        if (state_named(line) > state)
            state = state_named(line);
    process_output_free(&output);
    return state;
}

static bool recall(struct facts *facts)
{
    struct process_output output;
    struct error ignored;
    char *rest = query(facts->label, "%Z\t%j", &output, &ignored) < 0 ? nullptr : output.out;
    const char *work_dir = strsep(&rest, "\t"), *name = strsep(&rest, "\n");
    if (name) {
        SET_TEXT(facts->work_dir, work_dir);
        SET_TEXT(facts->name, name);
    }
    process_output_free(&output);
    return name != nullptr;
}

static char *nodes_of(struct facts *facts)
{
    struct process_output output;
    struct error ignored;
    char *rest = query(facts->label, "%N %P %a", &output, &ignored) < 0 ? nullptr : output.out;
    const char *nodes = strsep(&rest, " "), *partition = strsep(&rest, " "), *account = strsep(&rest, "\n");
    char *copy = nodes && *nodes && partition && account ? strdup(nodes) : nullptr;
    if (copy) {
        SET_TEXT(facts->partition, partition);
        SET_TEXT(facts->account, strcmp(account, "(null)") == 0 ? "" : account);
    }
    process_output_free(&output);
    return copy;
}

int scheduler_take_folder(const struct job_context *context, int result, const char *output,
                          char folder[PATH_MAX], const struct error *error)
{
    if (!output || output[0] != '/')
        return result;
    snprintf(folder, PATH_MAX, "%.*s", (int)strcspn(output, "\n"), output);
    if (result < 0)
        context->say("not every node answered: %s", error->text);
    return 0;
}

/* Runs `rankprof job` once on each node. */
static int run_on_nodes(const char *const *placement, const char *const *arguments,
                        struct process_output *output, struct error *error)
{
    static const char *const common[] = {
        "--ntasks-per-node=1", "--cpus-per-task=1", "--mpi=none", "--chdir=/", "--quiet", "--wait=0",
        "--job-name=rankprof", RANKPROF_PATH,       "job",        nullptr,
    };
    const char *const *lists[] = {placement, common, arguments};
    const char *argv[40] = {"srun"};
    size_t count = 1;
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        for (const char *const *word = lists[i]; *word; word++)
            argv[count++] = *word;
    return run_slurm(argv, STEP_SECONDS, output, error);
}

/* Each node prints its results folder. */
static int publish_on_nodes(const struct job_context *context, const char *const *placement,
                            const char *const *arguments, char folder[PATH_MAX], struct error *error)
{
    struct process_output output;
    int result = run_on_nodes(placement, arguments, &output, error);
    result = scheduler_take_folder(context, result, output.out, folder, error);
    process_output_free(&output);
    return result;
}

/* A running job, an array's element or a heterogeneous job's component, and srun's options for a task on each
 * of its nodes. */
struct part {
    const char *label;     /* of the job */
    const char *own_label; /* the same, but for an element of an array that was named as a whole */
    const char *placement[16];
};

typedef int part_visitor(const struct job_context *context, const struct part *part, void *argument,
                         struct error *error);

static int each_running_part(const struct job_context *context, const char *label, part_visitor *visit,
                             void *argument, struct error *error)
{
    struct process_output output;
    int result = query(label, "%A %i %D %T", &output, error);
    char *rest = output.out;
    for (char *line; result == 0 && (line = strsep(&rest, "\n")) && *line;) {
        char *id = strsep(&line, " "), *group = strsep(&line, " "), *nodes = strsep(&line, " ");
        /* A component is shown as LEADER+GROUP, and srun reaches it only so. */
        const char *leader = strsep(&group, "+");
        if (!line)
            continue;
        struct part part = {label,
                            leader,
                            {"--jobid", group ? leader : id, "--nodes", nodes, "--ntasks", nodes, "--overlap",
                             "--mem=0", "--gres=none", "--immediate=60", group ? "--het-group" : nullptr,
                             group}};
        if (group && strcmp(leader, label) != 0)
            result = each_running_part(context, leader, visit, argument, error);
        else if (strcmp(line, "SUSPENDED") == 0)
            result = error_set(error, "it is suspended");
        else if (strcmp(line, "RUNNING") == 0)
            result = visit(context, &part, argument, error);
    }
    process_output_free(&output);
    return result;
}

static int snapshot_part(const struct job_context *context, const struct part *part, void *folder,
                         struct error *error)
{
    return publish_on_nodes(context, part->placement, (const char *[]){"publish", "--", part->label, nullptr},
                            folder, error);
}

static int snapshot(const struct job_context *context, const char *label, char folder[PATH_MAX],
                    struct error *error)
{
    return each_running_part(context, label, snapshot_part, folder, error);
}

struct steering {
    const char *label;
    enum order order;
    bool is_profiled;
};

static int steer_part(const struct job_context *context, const struct part *part, void *argument,
                      struct error *error)
{
    struct steering *steering = argument;
    struct process_output output;
    const char *arguments[] = {order_verb(steering->order), "--", part->own_label, nullptr};
    int result = run_on_nodes(part->placement, arguments, &output, error);
    steering->is_profiled |= output.out && output.out[0] == '/';
    if (result == 0 && starts_with(output.err, NODE_SAYS))
        context->say("%.*s", (int)strcspn(output.err + strlen(NODE_SAYS), "\n"),
                     output.err + strlen(NODE_SAYS));
    process_output_free(&output);
    return result;
}

static int steer_as_owner(const struct job_context *context, void *argument, struct error *error)
{
    struct steering *steering = argument;
    if (each_running_part(context, steering->label, steer_part, steering, error) < 0)
        return -1;
    return steering->is_profiled ? 0 : error_set(error, NOT_PROFILED);
}

static int steer(const struct job_context *context, const char *label, enum order order, struct error *error)
{
    struct process_output output;
    struct facts owner = {};
    int result = query(label, "%U %G", &output, error);
    char *rest = output.out;
    if (result == 0) {
        owner.uid = strtoull(output.out, &rest, 10);
        owner.gid = strtoull(rest, nullptr, 10);
    }
    if (result == 0 && rest == output.out)
        result = error_set(error, "Slurm does not say whose it is");
    process_output_free(&output);
    if (result < 0)
        return -1;
    struct steering steering = {label, order, false};
    if (owner.uid == geteuid())
        return steer_as_owner(context, &steering, error);
    /* Slurm lets not even root start a step in another's job. */
    return geteuid() == 0 ? user_run(context, &owner, steer_as_owner, &steering,
                                     process_deadline_in(STEP_SECONDS), error)
                          : error_set(error, NOT_OWNER);
}

bool scheduler_node_takes_jobs(const char *state)
{
    static const char *const states[] = {"idle", "mix", "alloc", "comp", "plnd"};
    for (size_t i = 0; i < ARRAY_SIZE(states); i++)
        if (starts_with(state, states[i]))
            return !strchr(state, '*');
    return false;
}

/* Returns them joined by commas. One node that is down would keep the whole job from starting. */
static char *nodes_that_are_up(const char *nodes, size_t *count, struct error *error)
{
    const char *argv[] = {"sinfo",   "--noheader", "--all",          "--Node",
                          "--nodes", nodes,        "--format=%N %t", nullptr};
    struct process_output output;
    char *list =
        run_slurm(argv, QUERY_SECONDS, &output, error) < 0 ? nullptr : calloc(strlen(output.out) + 1, 1);
    char *rest = output.out, *end = list;
    const char *previous = "";
    *count = 0;
    for (char *line; list && (line = strsep(&rest, "\n")) && *line;) {
        const char *name = strsep(&line, " ");
        /* A node has a line for each of its partitions. */
        if (line && scheduler_node_takes_jobs(line) && strcmp(name, previous) != 0)
            end += sprintf(end, "%s%s", (*count)++ ? "," : "", name);
        previous = name;
    }
    process_output_free(&output);
    return list;
}

static int collect(const struct job_context *context, const struct facts *facts, const char *nodes,
                   const char *results, char folder[PATH_MAX], struct error *error)
{
    size_t count;
    char *up = nodes_that_are_up(nodes, &count, error), number[24];
    if (!up)
        return -1;
    snprintf(number, sizeof number, "%zu", count);
    const char *placement[16] = {"--nodelist", up, "--nodes", number, "--time=10", "--immediate=300"};
    size_t used = 6;
    if (facts->partition[0]) {
        placement[used++] = "--partition";
        placement[used++] = facts->partition;
    }
    if (facts->account[0]) {
        placement[used++] = "--account";
        placement[used++] = facts->account;
    }
    const char *arguments[] = {"publish", "--ended",    "--results", results ? results : "",
                               "--",      facts->label, nullptr};
    int result = error_set(error, "no job can start on %s now", nodes);
    if (count) {
        context->say("running a short job on %s to fetch what is left there", up);
        result = publish_on_nodes(context, placement, arguments, folder, error);
    }
    free(up);
    return result;
}

const struct scheduler slurm_scheduler = {scheduler_state, recall, nodes_of, snapshot, collect, steer};
