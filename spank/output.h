/* The file that a batch job's standard error goes to. Slurm 22.05 tells only its pattern. */
#pragma once

#include <limits.h>
#include <slurm/slurm.h>

/* Gives "" when the path is too long. */
void output_name_file(const job_info_t *job, char path[PATH_MAX]);
