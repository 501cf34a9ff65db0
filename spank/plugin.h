/* The Slurm adapter. It gathers facts, and runs `rankprof job` for all else. No hook returns a failure:
 * Slurm would drain the node for it, or ignore it if the plugin is optional. To refuse, a hook ends
 * the process that it runs in. */
#pragma once

#include <slurm/spank.h>

#include "common/facts.h"
#include "common/process.h"
#include "policy/policy.h"

#define OPTION_NAME "rankprof"
/* Set beside ENV_SLURM_PROFILE when the job did not itself ask for whole nodes. */
#define WIDENED_NAME "RANKPROF_WIDENED"
#define ENV_WIDENED "SLURM_SPANK_" WIDENED_NAME
/* Set by an srun that has its profile from its job. */
#define INHERITS_NAME "RANKPROF_INHERITS"
#define ENV_INHERITS "SLURM_SPANK_" INHERITS_NAME

/* The plugin's config=PATH, or the installed policy file. */
extern const char *plugin_config;

/* As process_run. In Slurm's daemons the program gets an environment of its own. */
int plugin_spawn(const char *const *argv, uint64_t seconds, struct process_output *output,
                 struct error *error);

/* Spawns `rankprof job VERB` with the words (ending in nullptr) and then the facts (or nullptr). */
int plugin_run(const char *verb, const char *const *words, const struct facts *facts, uint64_t seconds,
               struct process_output *output, struct error *error);

/* The facts that `rankprof job begin` has kept of a job that runs on this node. policy may be nullptr. */
bool plugin_read_kept_facts(const struct policy *policy, uint32_t job_id, struct facts *facts);

/* Writes each line of what `rankprof` said to Slurm's log. */
void plugin_log(const char *lines);

/* srun, sbatch and salloc */
void client_init(void);
int client_take_option(int value, const char *text, int remote);
void client_options_read(spank_t spank);
void client_step_created(spank_t spank);
void client_exit(void);

/* slurmstepd */
void step_init(spank_t spank);
void step_task_init(spank_t spank);

void epilog_run(spank_t spank);
