/* What the policy's rules allow one job. */
#pragma once

#include "policy/decide.h"

/* One key's value for the job. */
struct term {
    long value;
    const char *rule; /* the name of the rule that set it, or nullptr */
};

struct terms {
    struct term allow, analyses, max_rate, whole_nodes, max_array, users_may_turn_off, open_perf_events;
    const char *reason;          /* the site's words for a refusal, or nullptr */
    const char *default_profile; /* nullptr or "" for none */
    double default_fraction;
};

/* Starts from the file's top level; each rule that matches then replaces the keys that it sets. A rule
 * that may or may not match can only loosen them. */
void rules_apply(const struct policy *policy, const struct policy_job *job, struct terms *terms);
