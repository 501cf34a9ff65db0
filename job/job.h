/* A job's start and end on one node, the same for every scheduler. docs/slurm.md shows the way of the
 * data, and docs/security.md says what runs as root. */
#pragma once

#include <stdio.h>

#include "common/facts.h"
#include "common/raw_steering.h"
#include "policy/decide.h"

struct job_context {
    const struct policy *policy; /* nullptr when it could not be loaded */
    /* Hears of each fault that does not end the work, as a phrase. */
    void (*say)(const char *format, ...) __attribute__((format(printf, 1, 2)));
};

/* A step that the scheduler itself launches. */
struct job_step {
    const char *key;     /* as in struct task; nullptr when the scheduler has no steps */
    const char *program; /* that its tasks run */
    uint32_t size, size_on_node;
    uint32_t node_index; /* in the step */
    bool script;         /* the job script, or an interactive shell */
    bool inherits;       /* its profile is that of its job, which has been admitted */
};

/* As root, before a job or any of its steps starts on this node. Decides by the policy whether it is
 * profiled; `profile` is nullptr when it does not ask. If so, makes its spool, registers the node in the
 * results folder, and prints the tasks' environment. A refusal's reason is in `error`. When this
 * returns -1 the job should run unmeasured. */
int job_begin(const struct job_context *context, const struct error *policy_error, const struct facts *facts,
              const char *profile, const struct job_step *step, FILE *environment, enum verdict *verdict,
              struct error *error);

/* As the user, in a task: copies a program that may not outlast the job to the folder that ENV_SPOOL
 * names, so that its addresses can still be named. Such copies take at most half the spool's limit. */
int job_keep_program(const struct job_context *context, const char *private, const char *program,
                     struct error *error);

enum job_merging {
    MERGE_BY_LEASE, /* the first node to end waits for the others, and merges */
    MERGE_NEVER,    /* another node is known to end later */
    MERGE_AT_ONCE,  /* the others are known to have ended */
};

struct job_end {
    enum job_merging merging;
    const char *ending; /* as in struct profile_job, or nullptr */
    const char *output; /* in place of the file that the facts name, or nullptr */
    uint64_t seconds;   /* the scheduler's own limit, when that is below the policy's deadline; or 0 */
    FILE *headline; /* gets KEY=VALUE lines of the headline figures from the node that merges; or nullptr */
};

/* As root, when a job has ended on this node, whether profiled or not. Publishes its data as its
 * user, merges and reports, and then retries what earlier jobs left. It returns by the deadline. */
void job_end(const struct job_context *context, const char *id, const struct job_end *end);

/* As the user, on a node: publishes what this node holds of a job, and prints each results folder.
 * Unless it has `ended`, its data stays in the spool. `results` replaces a folder that cannot be written, or
 * is nullptr. The job is given by its label. */
int job_publish(const struct job_context *context, const char *label, bool ended, const char *results,
                FILE *out, struct error *error);

/* As the user or root, on a node: pauses or resumes the job's ranks here, and prints each folder of the spool
 * that it steered. */
int job_steer_node(const struct job_context *context, const char *label, enum order order, FILE *out,
                   struct error *error);

/* As the user or root, anywhere: the same on all nodes, for a job id or a results folder. */
int job_steer(const struct job_context *context, const char *what, enum order order, struct error *error);

/* As the user, where the job was submitted: checks that its results folder can be written. */
int job_check_results(const struct job_context *context, const struct facts *facts, struct error *error);

/* As the user, when the job has ended: waits for its results for at most `seconds`, then prints the
 * summary, or else says how to get it. */
int job_await(const struct job_context *context, const struct facts *facts, uint64_t seconds, FILE *out,
              struct error *error);

struct job_reduce {
    const char *nodes;   /* where else to look for data, as the scheduler writes a list; or nullptr */
    const char *results; /* as for job_publish */
};

/* As the user, anywhere: finishes what an epilogue or `rankprof run` could not, and names the folder. */
int job_reduce(const struct job_context *context, const char *what, const struct job_reduce *options,
               char folder[PATH_MAX], struct error *error);
