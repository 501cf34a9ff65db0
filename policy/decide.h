/* Every decision to admit a job, refuse it or reserve nodes for it, for all schedulers. An adapter
 * gathers the facts, calls policy_decide at submission and again on the node (the client is the
 * user's to alter), and carries out the answer. */
#pragma once

#include <sys/types.h>

#include "common/spec.h"
#include "policy/policy.h"

/* For a user whom the submitting host does not know. */
#define POLICY_USER_UNKNOWN ((uid_t) - 1)

struct policy_job {
    const char *profile; /* as typed, or nullptr when the job does not ask */
    uid_t uid;
    gid_t gid; /* the user's other groups are looked up */
    /* nullptr while the scheduler has yet to choose, and "" for none. A rule that depends on what is
     * not known gets the benefit of the doubt, as it does for a list of partitions. */
    const char *account;   /* or PBS project */
    const char *partition; /* or PBS queue */
    /* The same text on every node, from which default_fraction draws. nullptr before the job has one:
     * the job then counts as drawn. */
    const char *id;
    uint32_t array_size; /* 0 when it is no array, or when that is not known */
    /* At submission: also look in the user's presets. Hand spec_format's text on to the nodes. */
    bool user_presets;
};

enum verdict {
    VERDICT_UNPROFILED, /* leave the job alone */
    VERDICT_ASKED,      /* results go to its folder, with the summary */
    VERDICT_DEFAULT,    /* one record goes to the archive; nothing is printed, nothing refused */
    VERDICT_REFUSED,    /* only ever for a job that asks */
};

struct decision {
    enum verdict verdict;
    /* The reason for a refusal; otherwise "" or a notice for the user, to show at submission. */
    struct error message;
    struct spec spec;
    bool whole_nodes; /* reserve them, and call policy_verify_node on each */
    bool may_share;   /* whether `shared` would have been admitted */
    /* Lower perf_event_paranoid while the job runs, once it is verified to hold the whole node. */
    bool open_perf_events;
    /* For VERDICT_DEFAULT; otherwise 0 and "". */
    uint64_t min_run_time;    /* seconds; a shorter job leaves nothing in the archive */
    char skip_programs[1024]; /* fnmatch patterns for the programs to leave alone, joined by ':' */
};

/* policy is nullptr when policy_load failed, and load_error is then what it said: a job that asks is
 * refused with that, and any other runs unprofiled. */
void policy_decide(const struct policy *policy, const struct error *load_error, const struct policy_job *job,
                   struct decision *decision);

/* Turns the decision into a refusal, with the way out, when it needs whole nodes and the scheduler
 * says that other jobs can run on this one. why_shared is that fact as a phrase ("the job holds 2 of
 * its 8 cores"), or nullptr when the node is the job's alone. Clears open_perf_events on a shared node. */
void policy_verify_node(struct decision *decision, const char *node, const char *why_shared);

/* Parses with the site's presets (policy may be nullptr) and then the user's own, and applies no rule:
 * for `rankprof run`. The user's file is read with the user's rights, also when root calls. */
int policy_parse_profile(const struct policy *policy, uid_t uid, const char *text, struct spec *spec,
                         struct error *error);
