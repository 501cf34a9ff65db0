#include "spank/controller.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "common/rankset.h"
#include "spank/output.h"

#define TEXT(maybe) ((maybe) ? (maybe) : "")

static const job_info_t *load_job(uint32_t job_id, job_info_msg_t **message, struct error *error)
{
    *message = nullptr;
    if (slurm_load_job(message, job_id, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS) {
        error_set(error, "Slurm cannot describe job %u: %s", job_id, slurm_strerror(errno));
        return nullptr;
    }
    /* The id of an array or of a heterogeneous job brings all its members. */
    for (uint32_t i = 0; i < (*message)->record_count; i++)
        if ((*message)->job_array[i].job_id == job_id)
            return &(*message)->job_array[i];
    error_set(error, "Slurm does not know job %u", job_id);
    return nullptr;
}

/* As in "gpu:a100:4,nic:1". */
static uint64_t count_gpus(const char *resources)
{
    uint64_t count = 0;
    for (const char *item = resources; item && (item = strstr(item, "gpu:")); item += strcspn(item, ",")) {
        const char *colon = memrchr(item, ':', strcspn(item, ",("));
        count += strtoull(colon + 1, nullptr, 10);
    }
    return count;
}

static void add_resources(const job_info_t *job, struct facts *facts)
{
    uint64_t tasks = job->num_tasks && job->num_tasks != NO_VAL ? job->num_tasks : job->num_nodes;
    uint64_t each = job->cpus_per_task && job->cpus_per_task != NO_VAL16 ? job->cpus_per_task : 1;
    facts->node_count += job->num_nodes;
    facts->allocated_cores += job->num_cpus;
    facts->requested_cores += tasks * each < job->num_cpus ? tasks * each : job->num_cpus;
    facts->gpus += count_gpus(job->gres_total);
}

/* What all components of a heterogeneous job take from the first. */
static void describe_leader(const job_info_t *job, const job_info_msg_t *message, struct facts *facts)
{
    if (job->array_job_id) {
        snprintf(facts->array_id, sizeof facts->array_id, "%u", job->array_job_id);
        snprintf(facts->array_index, sizeof facts->array_index, "%u", job->array_task_id);
        snprintf(facts->label, sizeof facts->label, "%u_%u", job->array_job_id, job->array_task_id);
    } else {
        snprintf(facts->label, sizeof facts->label, "%u", job->job_id);
    }
    facts->submitted = (uint64_t)job->submit_time;
    facts->start = (uint64_t)job->start_time;
    facts->attempt = job->restart_cnt;
    SET_TEXT(facts->name, TEXT(job->name));
    SET_TEXT(facts->work_dir, TEXT(job->work_dir));
    if (job->batch_flag) {
        SET_TEXT(facts->command, TEXT(job->command));
        output_name_file(job, facts->output);
    }
    for (const job_info_t *member = message->job_array; member < message->job_array + message->record_count;
         member++)
        if (member == job || (job->het_job_id && member->het_job_id == job->het_job_id))
            add_resources(member, facts);
}

static int describe_partition(const char *name, struct facts *facts, struct error *error)
{
    partition_info_msg_t *message;
    if (slurm_load_partitions(0, &message, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS)
        return error_set(error, "Slurm cannot describe partition %s: %s", name, slurm_strerror(errno));
    for (uint32_t i = 0; i < message->record_count; i++) {
        const partition_info_t *partition = &message->partition_array[i];
        if (strcmp(partition->name, name) == 0 && (partition->max_share & SHARED_FORCE) &&
            (partition->max_share & ~SHARED_FORCE) > 1)
            snprintf(facts->why_shared, sizeof facts->why_shared, "partition %.64s has OverSubscribe=FORCE",
                     name);
    }
    slurm_free_partition_info_msg(message);
    return 0;
}

static int describe_placement(const job_info_t *job, struct facts *facts, struct error *error)
{
    auto nodes = slurm_hostlist_create(job->nodes);
    int index = nodes ? slurm_hostlist_find(nodes, facts->node) : -1;
    if (nodes)
        slurm_hostlist_destroy(nodes);
    if (index < 0)
        return error_set(error, "Slurm does not list %s among the nodes of job %u", facts->node, job->job_id);
    facts->node_index = (uint64_t)index;
    if (describe_partition(TEXT(job->partition), facts, error) < 0)
        return -1;
    if (!facts->why_shared[0] && job->shared == JOB_SHARED_OK)
        SET_TEXT(facts->why_shared, "the job allows oversubscription");
    return 0;
}

int controller_describe_job(uint32_t job_id, struct facts *facts, bool *running, struct error *error)
{
    job_info_msg_t *message, *first_message = nullptr;
    const job_info_t *job = load_job(job_id, &message, error), *leader = job;
    if (job && job->het_job_id && job->het_job_id != job_id)
        leader = load_job(job->het_job_id, &first_message, error);
    int result = -1;
    if (leader) {
        SET_TEXT(facts->scheduler, "slurm");
        snprintf(facts->id, sizeof facts->id, "%u", job_id);
        facts->uid = job->user_id;
        facts->gid = job->group_id;
        SET_TEXT(facts->account, TEXT(job->account));
        SET_TEXT(facts->partition, TEXT(job->partition));
        describe_leader(leader, first_message ? first_message : message, facts);
        if (running)
            *running = (job->job_state & JOB_STATE_BASE) == JOB_RUNNING;
        result = facts->node[0] ? describe_placement(job, facts, error) : 0;
    }
    slurm_free_job_info_msg(message);
    slurm_free_job_info_msg(first_message);
    return result;
}

size_t controller_list_other_components(uint32_t job_id, uint32_t ids[COMPONENTS_MAX])
{
    job_info_msg_t *message, *all = nullptr;
    struct error ignored;
    const job_info_t *job = load_job(job_id, &message, &ignored);
    size_t count = 0;
    if (job && job->het_job_id && load_job(job->het_job_id, &all, &ignored))
        for (uint32_t i = 0; i < all->record_count && count < COMPONENTS_MAX; i++)
            if (all->job_array[i].job_id != job_id)
                ids[count++] = all->job_array[i].job_id;
    slurm_free_job_info_msg(message);
    slurm_free_job_info_msg(all);
    return count;
}

int controller_describe_node(const char *cores, struct facts *facts, struct error *error)
{
    node_info_msg_t *message = nullptr;
    if (slurm_load_node_single(&message, facts->node, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS ||
        !message->record_count) {
        slurm_free_node_info_msg(message);
        return error_set(error, "Slurm cannot describe node %s: %s", facts->node, slurm_strerror(errno));
    }
    const node_info_t *node = message->node_array;
    uint32_t present = (uint32_t)node->sockets * node->cores, held = 0;
    for (uint32_t core = 0; *cores && core < present; core++)
        held += rankset_contains(cores, core);
    facts->node_cores = node->cpus;
    facts->node_allocation = present ? (uint64_t)held * node->cpus / present : 0;
    /* The effective ones leave out those that are set aside for the system. */
    if (!facts->why_shared[0] && facts->node_allocation < node->cpus_efctv)
        snprintf(facts->why_shared, sizeof facts->why_shared, "the job holds %" PRIu64 " of its %u cores",
                 facts->node_allocation, node->cpus_efctv);
    slurm_free_node_info_msg(message);
    return 0;
}

/* A step that could not be launched has one of Slurm's error numbers in place of a wait status. */
static void describe_failure(uint32_t status, char ending[FACT_SIZE])
{
    if (status <= UINT8_MAX && WIFSIGNALED(status) && WTERMSIG(status) < NSIG)
        snprintf(ending, FACT_SIZE, "signal %d", (int)WTERMSIG(status));
    else if (status <= UINT16_MAX && WIFEXITED(status) && WEXITSTATUS(status))
        snprintf(ending, FACT_SIZE, "exit status %d", (int)WEXITSTATUS(status));
}

void controller_describe_ending(uint32_t job_id, char ending[FACT_SIZE])
{
    static const char *const phrases[JOB_END] = {
        [JOB_PENDING] = "requeued",    [JOB_COMPLETE] = "completed", [JOB_CANCELLED] = "cancelled",
        [JOB_FAILED] = "failed",       [JOB_TIMEOUT] = "time limit", [JOB_NODE_FAIL] = "node failure",
        [JOB_PREEMPTED] = "preempted", [JOB_DEADLINE] = "deadline",  [JOB_OOM] = "out of memory",
    };
    job_info_msg_t *message;
    struct error ignored;
    const job_info_t *job = load_job(job_id, &message, &ignored);
    uint32_t state = job ? job->job_state & JOB_STATE_BASE : JOB_END;
    snprintf(ending, FACT_SIZE, "%s", state < JOB_END ? TEXT(phrases[state]) : "");
    if (job && state == JOB_FAILED)
        describe_failure(job->exit_code, ending);
    slurm_free_job_info_msg(message);
}
