/* The checks of one host, in the order in which they must run. They change nothing. */
#pragma once

#include "doctor/checkup.h"

#define DOCTOR_PROGRAM BINDIR "/rankprof"
#define DOCTOR_ASK_SECONDS 30

void check_installation(struct checkup *checkup);

/* Each is silent where its scheduler is absent, and otherwise sets cluster, runs_jobs and config. */
void check_slurm(struct checkup *checkup);
void check_pbs(struct checkup *checkup);

/* Loads the policy, which those after it need. */
void check_policy(struct checkup *checkup);
void check_pbs_job(struct checkup *checkup);
void check_spool(struct checkup *checkup);
void check_archive(struct checkup *checkup);
void check_counters(struct checkup *checkup);
void check_sample(struct checkup *checkup);
