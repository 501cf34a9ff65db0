/* Runs the checks on many nodes, each in a one-core job of its own: a node that is busy or broken then
 * holds up no other. */
#pragma once

#include "doctor/checkup.h"

#define LAUNCH_WORDS_MAX 24

struct node_request {
    const char *nodes;               /* a node set, or "all" */
    const char *partition, *account; /* or nullptr */
    const char *config;              /* for the nodes, or nullptr to let each find its own */
    unsigned wait;                   /* seconds for which a job may be queued */
};

struct cluster {
    /* Prints lines "NODE PARTITION STATE AVAILABILITY". */
    const char *const *list_nodes;
    bool (*takes_jobs)(const char *state);
    /* Fills in the command that runs the words after it on the node, and returns its length. */
    size_t (*launcher)(struct pool *pool, const struct node_request *request, const char *node,
                       const char *partition, const char **argv);
    bool nodes_know_policy; /* whether a user there can find out its path */
};

/* Adds the nodes' notes to this host's, and gives their number. */
int nodes_check(struct checkup *checkup, const struct node_request *request, size_t *count,
                struct error *error);
