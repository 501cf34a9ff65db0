/* The environment through which an adapter or `rankprof run` instructs the collector, and how a
 * process learns from it which rank of which step it belongs to. This runs as every process of a
 * profiled job starts, so it is cheap and needs libc alone. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define COLLECTOR_NAME "librankprof"
#define COLLECTOR_PATH PKGLIBDIR "/" COLLECTOR_NAME ".so"

/* An existing node-local folder, which gets one raw file for each rank of each step. */
#define ENV_SPOOL "RANKPROF_SPOOL"
/* Set when hosts may share ENV_SPOOL: each then uses a folder inside it that bears its name. */
#define ENV_SPOOL_BY_HOST "RANKPROF_SPOOL_BY_HOST"
/* Samples in a second of CPU time. Default: RATE_DEFAULT. */
#define ENV_RATE "RANKPROF_RATE"
/* Milliseconds from a rank's start until it is measured, and for how many it then is. Default: all its life.
 */
#define ENV_DELAY "RANKPROF_DELAY"
#define ENV_DURATION "RANKPROF_DURATION"
/* Set when nothing is to be measured until the rank is resumed. */
#define ENV_PAUSED "RANKPROF_PAUSED"
/* The events to sample and to count, each as a plan of event_plan.h. */
#define ENV_EVENTS "RANKPROF_EVENTS"
#define ENV_COUNTERS "RANKPROF_COUNTERS"
/* The rank set to measure. Default: all. */
#define ENV_RANKS "RANKPROF_RANKS"
/* A file that is in the spool on the nodes to measure, and only there. It is no plain yes or no,
 * since Hydra gives every rank the first node's environment. Default: all nodes. */
#define ENV_NODE_MARK "RANKPROF_NODE_MARK"
/* The programs to leave alone: fnmatch patterns joined by ':'. One with a '/' is for the whole path. */
#define ENV_SKIP "RANKPROF_SKIP"
/* Set when the site's default profiles the job, which then keeps no names of the program's files. */
#define ENV_BY_DEFAULT "RANKPROF_BY_DEFAULT"
/* The most bytes that one rank's raw file may take. Default: BUDGET_DEFAULT. */
#define ENV_BUDGET "RANKPROF_BUDGET"
/* "STEP:RANK:SIZE" of this process and its descendants, down to the next launcher. */
#define ENV_TASK "RANKPROF_TASK"
/* Set by an adapter, which instructs each new step and job afresh: those inherit none of the above. */
#define ENV_SCHEDULED "RANKPROF_SCHEDULED"
/* The step that a launcher's ranks belong to; the collector sets it in the launcher. */
#define ENV_LAUNCH "RANKPROF_LAUNCH"
/* Set when ENV_SPOOL may hold GREETING_FILE, a text for a terminal that the scheduler's adapter cannot reach.
 */
#define ENV_GREETING "RANKPROF_GREETING"
#define GREETING_FILE "greeting"
/* Carries the profile from Slurm's commands to the nodes; --export=NONE spares what begins so. */
#define ENV_SLURM_PROFILE "SLURM_SPANK_RANKPROF"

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
    /* Not measured, and neither are its children part of the rank that started it, which is described. */
    TASK_LAUNCHER,
};

/* Decides what the calling process is, and unless it is left alone gives the folder of its rank's raw
 * file. In any launcher it also edits the environment, so that the ranks to come form a step of their own. */
enum task_role task_identify(struct task *task, char spool[PATH_MAX]);

/* Whether a program of this name or path is one that is never measured, since it starts others. */
bool task_is_launcher(const char *program);

/* Sets rank and size from what a launcher put in the environment, and returns the variable that
 * gave the rank, or nullptr. Slurm's count only `under_srun`: they mean something else under mpirun. */
const char *task_read_rank(struct task *task, bool under_srun);

/* The variables above that instruct the collector, ending in nullptr. */
extern const char *const task_instructions[];

/* A value for LD_PRELOAD: the old one (or nullptr) without any collector, then `collector` (or nullptr).
 * If that list begins with the memory probe, the probe comes first, except before ASan. The caller frees the
 * value. Returns nullptr when memory runs out. */
char *task_preload(const char *old, const char *collector);

/* Takes the instructions and the collector out of this process's environment. */
void task_forget(void);
