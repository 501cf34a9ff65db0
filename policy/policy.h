/* The site's policy file, rankprof.conf; docs/policy.md describes each key. policy/decide.h applies
 * it to a job. Load it anew for each decision, so that an edit acts at once. libconfuse's scanner
 * is global: load from one thread at a time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

#define POLICY_PATH SYSCONFDIR "/rankprof.conf"
#define POLICY_SPOOL_DEFAULT "/var/spool/rankprof"

/* A finding of the site's own: its text is shown when the metric passes the threshold. */
struct policy_finding {
    const char *name, *metric, *text;
    bool above; /* or else below */
    double threshold;
};

/* The keys that hold for every job. Those that a rule can change come with the decision. */
struct policy {
    const char *path;
    bool from_file;    /* false when there is no file, and these are the defaults */
    uint32_t checksum; /* of the file's text, to tell copies apart */
    bool enabled;
    bool has_default;          /* for any job at all */
    bool slurm_profile_option; /* false: leave Slurm's --profile alone, so that only --rankprof works */

    const char *spool;
    uint64_t spool_limit;  /* bytes for one job on one node; see policy_rank_budget */
    uint64_t spool_expiry; /* seconds after which a stranded spool is given up */

    const char *results;        /* see policy_results_folder */
    const char *const *readers; /* groups that may read results; ends in nullptr */
    uint64_t epilogue_deadline; /* seconds */
    /* An argument vector that ends in nullptr, or nullptr. It is run as the job's user with the results
     * folder added as the last argument. */
    const char *const *report_command;

    const char *archive;     /* nullptr when the site keeps none */
    uint64_t record_expiry;  /* seconds for which a default-profiled job's record is kept */
    uint64_t figures_expiry; /* and any job's headline figures */

    const struct policy_finding *findings;
    size_t finding_count;

    struct cfg_t *file; /* private to policy/ */
};

/* A file that does not exist gives the defaults. One that does not parse, or that anyone but root
 * and the calling user could have changed, gives nullptr and an error with file, line and cause. */
struct policy *policy_load(const char *path, struct error *error);
void policy_free(struct policy *policy);

/* The file for a command that a user runs: $RANKPROF_CONFIG, or POLICY_PATH. Whatever enforces the
 * policy takes its path from the scheduler's configuration instead. */
const char *policy_user_path(void);

/* The value for ENV_BUDGET that keeps this many ranks on a node within spool_limit. */
uint64_t policy_rank_budget(const struct policy *policy, uint32_t ranks_on_node);
