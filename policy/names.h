/* A misspelt user or group is no fault of the file: it only makes a rule match no one. */
#pragma once

#include "policy/policy.h"

/* Tells of each user and group that the policy names and this host does not know. `where` is "readers"
 * or "rule 'NAME'", and `kind` is "user" or "group". */
void policy_find_unknown_names(const struct policy *policy,
                               void (*tell)(void *listener, const char *where, const char *kind,
                                            const char *name),
                               void *listener);
