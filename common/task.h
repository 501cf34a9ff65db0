/* The environment through which an adapter or `rankprof run` instructs the collector, and how a
 * process learns from it which rank of which step it belongs to. */
#pragma once

#include <stdint.h>

#define COLLECTOR_PATH PKGLIBDIR "/librankprof.so"

/* An existing node-local folder, which gets one raw file for each rank of each step. */
#define ENV_SPOOL "RANKPROF_SPOOL"
/* Samples in a second of CPU time. Default: RATE_DEFAULT. */
#define ENV_RATE "RANKPROF_RATE"
/* The rank set to measure. Default: all. */
#define ENV_RANKS "RANKPROF_RANKS"
/* The most bytes that one rank's raw file may take. Default: BUDGET_DEFAULT. */
#define ENV_BUDGET "RANKPROF_BUDGET"
/* "STEP:RANK:SIZE" of this process and its descendants, down to the next launcher. */
#define ENV_TASK "RANKPROF_TASK"
/* The step that a launcher's ranks belong to; the collector sets it in the launcher. */
#define ENV_LAUNCH "RANKPROF_LAUNCH"

#define RATE_DEFAULT 200
#define RATE_MAX 10000
#define BUDGET_DEFAULT (32 << 20)
#define STEP_NAME_SIZE 128

struct task {
    char step[STEP_NAME_SIZE]; /* unique in the job, and fit for a file name */
    uint32_t rank;
    uint32_t size; /* ranks in the step, or 0 when the launcher does not say */
};

enum task_role {
    TASK_MEASURED,
    TASK_LEFT_ALONE,
    /* Not measured, and neither are its children part of the rank that started it. That rank is
     * described when there is one; otherwise the step is "". */
    TASK_LAUNCHER,
};

/* Decides what the calling process is. In a launcher it also edits the environment, so that the
 * ranks to come form a step of their own. */
enum task_role task_identify(struct task *task);
