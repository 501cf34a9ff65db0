/* What slurmctld knows of a job. A job's environment says much the same, but is the user's to alter.
 * Each call costs the controller a request or two, so nodes keep the answers for the whole job. */
#pragma once

#include "common/facts.h"

/* Fills in the facts of the whole job. With facts->node set, also the node's index, and why_shared
 * where the job or its partition allows sharing. `running` may be nullptr. */
int controller_describe_job(uint32_t job_id, struct facts *facts, bool *running, struct error *error);

/* Fills in the cores of facts->node, of which the job holds the list `cores`, such as "0-3,8". */
int controller_describe_node(const char *cores, struct facts *facts, struct error *error);

/* How the job ended, as in struct profile_job; "" when that is not known. */
void controller_describe_ending(uint32_t job_id, char ending[FACT_SIZE]);

/* Slurm's own limit. */
#define COMPONENTS_MAX 128

/* The ids of the other components of a heterogeneous job. Returns how many. */
size_t controller_list_other_components(uint32_t job_id, uint32_t ids[COMPONENTS_MAX]);
