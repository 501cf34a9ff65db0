/* From what a user types for a job to its results folder. */
#pragma once

#include "job/scheduler.h"

/* Whether `what` is to be taken for a job id: it looks like one, and is not a results folder. */
bool find_is_job_id(const char *what);

/* Gives the absolute path of the folder. Returns false when no place that is known holds it. */
bool find_job_folder(const struct job_context *context, const char *id, char folder[PATH_MAX]);

/* The scheduler with that name, as in struct facts. With "", the one that this host is a client of. */
const struct scheduler *find_scheduler(const char *name, const char *label);

/* Waits, for a bounded time, while the job's epilogues run. */
enum job_state find_settled_state(const struct job_context *context, const struct scheduler *scheduler,
                                  const char *label);
