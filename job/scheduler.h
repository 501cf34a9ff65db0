/* Reaches a job's nodes through the scheduler's own commands, which is all that a login node can do.
 * Only Slurm can be asked so. A job is given by its label. */
#pragma once

#include "job/job.h"

enum job_state {
    JOB_UNKNOWN, /* there is no scheduler to ask, or it does not answer */
    JOB_OVER,    /* or it never was */
    JOB_ENDING,  /* its epilogues are running */
    JOB_WAITING,
    JOB_RUNNING,
};

enum job_state scheduler_state(const char *label);

/* Fills in the working directory and the name of the job facts->label, while the scheduler remembers it. */
bool scheduler_recall(struct facts *facts);

/* The nodes of the job facts->label, for the caller to free, or NULL once the scheduler has forgotten
 * it. Fills in its partition and account. */
char *scheduler_nodes(struct facts *facts);

/* For a state as sinfo abbreviates it. */
bool scheduler_node_takes_jobs(const char *state);

/* Has every node of a running job publish what it has measured so far, and gives the results folder. */
int scheduler_snapshot(const struct job_context *context, const char *label, char folder[PATH_MAX],
                       struct error *error);

/* Runs a new job on those of the nodes that are up, to publish what an ended job left there. `facts`
 * gives its label, and its partition and account if they are known. `results` is as for job_publish. */
int scheduler_collect(const struct job_context *context, const struct facts *facts, const char *nodes,
                      const char *results, char folder[PATH_MAX], struct error *error);
