/* Lets the groups in the policy's `readers` read results, by POSIX access control lists. */
#pragma once

#include "policy/policy.h"

/* As the owner, once the files are in place: covers the folder and the regular files in it. Does
 * nothing when the policy names no group. */
int readers_grant(const struct policy *policy, const char *folder, struct error *error);
