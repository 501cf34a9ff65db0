/* The boundary between root and the job's user: all that touches a user's files goes through here. */
#pragma once

#include "job/job.h"

typedef int user_work(const struct job_context *context, void *argument, struct error *error);

/* Does the work in a child process that has the job's user's rights and no others, and is killed at
 * the deadline (see process.h). Returns -1, with the work's error, when it failed or was killed. */
int user_run(const struct job_context *context, const struct facts *facts, user_work *work, void *argument,
             uint64_t deadline, struct error *error);

/* The name and home folder of a user; the number and "/" for one that has no entry. */
struct user {
    char name[FACT_SIZE], home[PATH_MAX];
};

void user_look_up(uint64_t uid, struct user *user);
