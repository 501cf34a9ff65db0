/* The user's own folder in a node's spool. Only processes of that user come here. It holds
 *
 *     *.raw       the collector's files
 *     facts       the job's facts, with the plan for its results
 *     KEY.step    "SIZE PROFILE" for each step that the scheduler launched
 *     *.selected  the marks for ENV_NODE_MARK
 *     order       the last `rankprof pause` or `resume`
 *     programs/   copies of those that may be gone when the job has ended
 *     full        once a step has gone unmeasured for the spool's limit */
#pragma once

#include "job/job.h"

/* A fault of shared storage hits every node; this many tell the user of it. */
#define EXCUSING_NODES 4
#define PRIVATE_FULL "full"
/* The name of the folder when the job did not ask. */
#define DEFAULT_TAG "default"

int private_add_step(int fd, const struct job_step *step, const char *profile, struct error *error);

/* Bytes of storage that its files take. */
uint64_t private_usage(int fd);

bool private_has_samples(const char *path);

/* Folds the folder into this node's part, in the results folder that facts->results names, which is
 * claimed already. When `final`, the node is marked as done and the folder is emptied. */
int private_publish(const struct job_context *context, const char *path, const struct facts *facts,
                    bool final, struct error *error);

int private_read_facts(const char *path, struct facts *facts, struct error *error);

/* Claims the job's results folder, which for a job that did not ask is in the archive. */
int private_claim_results(const struct job_context *context, struct facts *facts, struct error *error);

void private_empty(const char *path);
