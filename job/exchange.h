/* The hidden folder, inside a results folder, through which a job's nodes hand in their parts. It
 * goes when all are merged. For each folder in a node's spool, with STEM = TAG@NODE.ID.ATTEMPT:
 *
 *     STEM.running   its facts, from its first step on
 *     STEM.missing   the same, once a merge has given up waiting for it
 *     STEM.done      the same, once STEM.h5 holds all that it measured
 *     STEM.h5        its part; before STEM.done, what it had measured when last asked
 *
 * The state is in the names, so one listing tells it however many nodes there are. */
#pragma once

#include "common/facts.h"
#include "common/files.h"

#define EXCHANGE_NAME ".rankprof-parts"
#define CLAIM_NAME "claim"

#define NODE_RUNNING ".running"
#define NODE_MISSING ".missing"
#define NODE_DONE ".done"
#define NODE_PART ".h5"

int exchange_path(char path[PATH_MAX], const char *folder, const char *name, struct error *error);

/* These concern the node facts->node, in the folder facts->results. */
int exchange_node_path(char path[PATH_MAX], const struct facts *facts, const char *suffix,
                       struct error *error);
int exchange_register(const struct facts *facts, struct error *error);
int exchange_mark_done(const struct facts *facts, struct error *error);
void exchange_withdraw(const struct facts *facts);

struct exchange {
    int fd;
    struct listing names;
    size_t running, missing, done, parts;
};

/* Takes a listing. Returns false when there is no exchange that the caller can read. */
bool exchange_open(struct exchange *exchange, const char *folder);
void exchange_close(struct exchange *exchange);

/* Whether a node of this attempt of the job has yet to hand in its part. */
bool exchange_awaits(const struct exchange *exchange, uint64_t attempt);

/* Whether this node has yet to hand in another part: two spellings of out= can name one folder. */
bool exchange_awaits_node(const struct facts *facts);

/* Whether the entry is that of a node that has not handed in all; if so, reads its facts. */
bool exchange_read_pending(const struct exchange *exchange, int index, struct facts *facts);

/* The facts of any node, from its latest attempt; `results` becomes the folder as it is now called. */
int exchange_read_facts(const struct exchange *exchange, const char *folder, struct facts *facts,
                        struct error *error);

/* After a merge of all that is listed: removes what is done, and marks the rest as missing. */
void exchange_settle(const struct exchange *exchange);

/* Removes the exchange if no node is left in it. */
void exchange_remove_if_idle(const char *folder);
