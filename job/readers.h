/* Lets the groups in the policy's `readers` read results, by POSIX access control lists. */
#pragma once

#include "policy/policy.h"

/* As the owner, once the files are in place: covers the folder and the result files in it. Does
 * nothing when the policy names no group. */
int readers_grant(const struct policy *policy, const char *folder, struct error *error);

/* The same for one open file or folder; `name` is for messages. */
int readers_grant_one(const struct policy *policy, int fd, const char *name, struct error *error);
