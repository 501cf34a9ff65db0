/* Reaches a job's nodes through the scheduler's own commands, which is all that a login node can do.
 * A job is given by its label. */
#pragma once

#include "common/process.h"
#include "job/job.h"

enum job_state {
    JOB_UNKNOWN, /* there is no scheduler to ask, or it does not answer */
    JOB_OVER,    /* or it never was */
    JOB_ENDING,  /* its epilogues are running */
    JOB_WAITING,
    JOB_RUNNING,
};

struct scheduler {
    enum job_state (*state)(const char *label);

    /* Fills in the working directory and the name of the job facts->label, while it is remembered. */
    bool (*recall)(struct facts *facts);

    /* The nodes of the job facts->label, for the caller to free, or nullptr once the scheduler has forgotten
     * it. Fills in its partition and account. */
    char *(*nodes)(struct facts *facts);

    /* Has every node of a running job publish what it has measured so far. `folder` is its results folder,
     * or "" when that is yet to be found; it stays so for a job that is not being profiled. */
    int (*snapshot)(const struct job_context *context, const char *label, char folder[PATH_MAX],
                    struct error *error);

    /* Runs a new job on those of the nodes that are up, to publish what an ended job left there. `facts`
     * gives its label, and its partition and account if they are known. `results` is as for job_publish. */
    int (*collect)(const struct job_context *context, const struct facts *facts, const char *nodes,
                   const char *results, char folder[PATH_MAX], struct error *error);

    /* Pauses or resumes a running job on all its nodes. */
    int (*steer)(const struct job_context *context, const char *label, enum order order, struct error *error);
};

#define NOT_PROFILED "it is not being profiled"
#define NOT_OWNER "it is another user's, and only its owner or root may steer it"

extern const struct scheduler slurm_scheduler;

/* As process_run, but without the variables that Slurm's commands would take for options. */
int scheduler_run(const char *const *argv, uint64_t seconds, struct process_output *output,
                  struct error *error);

/* Of a Slurm job. */
enum job_state scheduler_state(const char *label);

/* For a state as sinfo abbreviates it. */
bool scheduler_node_takes_jobs(const char *state);

/* Takes the results folder from the output of `rankprof job publish` on some nodes. One answer is enough
 * for success, whatever the `result` of running it. */
int scheduler_take_folder(const struct job_context *context, int result, const char *output,
                          char folder[PATH_MAX], const struct error *error);
