/* On a node, as the job's user: carries out `rankprof pause` or `resume`. Ranks that run are steered through
 * their raw files. Those that start later read ORDER_FILE, which begins with the letter of enum order. */
#pragma once

#include "common/raw_steering.h"
#include "job/job.h"

#define ORDER_TEXT_SIZE 32

/* "pause" or "resume" */
const char *order_verb(enum order order);

/* Gives the file's text, or "" when there is none. */
void order_read(const char *folder, const char *name, char text[ORDER_TEXT_SIZE]);
int order_write(const char *folder, const char *name, const char *text, struct error *error);

/* Steers the ranks whose raw files are in the folder. They must be this host's: a network file system does
 * not keep two hosts' mappings alike. */
int order_steer_ranks(const char *folder, enum order order, struct error *error);

/* For a user's folder in the spool. The order also goes to the results folder, for nodes that join later. */
int order_give(const struct job_context *context, const char *private, const struct facts *facts,
               enum order order, struct error *error);

/* A new folder in the spool takes over the job's last order: from its neighbours, or from the results. */
void order_inherit_on_node(const char *private);
void order_inherit_from_results(const char *private, const struct facts *facts);
