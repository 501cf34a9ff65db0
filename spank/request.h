/* The request that srun, sbatch or salloc has parsed. SPANK has no calls for this, so these use the
 * commands' internal ones, by their long option names. Where those are absent, nothing is set and
 * nothing can be: the node's own check then refuses the job, with the way out. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Makes --profile=SPEC mean --rankprof=SPEC, unless SPEC is Slurm's own or the policy forbids it. */
void request_adopt_profile_option(void);

/* The value of an option that was given, copied to `text`; or nullptr. */
const char *request_get(const char *name, char *text, size_t size);

/* 0 when it is no array. */
uint32_t request_array_size(void);

/* Returns whether that changed the request. */
bool request_whole_nodes(void);
