/* Collects what many sources say of the job, its nodes, steps and ranks, and settles it in a way that
 * does not depend on their order. A zeroed roster is an empty one; all text is copied. */
#pragma once

#include "database/intern.h"
#include "reducer/reducer.h"

struct roster_entry {
    struct profile_rank rank; /* its step and node are numbers of the roster's own */
    uint32_t origin;
};

struct roster {
    struct text_pool texts;
    struct keymap step_keys, node_names;
    size_t job_count, node_count, note_count, step_count, entry_count;
    struct profile_job *jobs;
    struct profile_node *nodes; /* several may have one name */
    struct profile_note *notes;
    struct profile_step *steps;
    struct roster_entry *entries;

    uint32_t *origins; /* once settled: for each of the profile's ranks, who supplied it */
};

/* `facts` may be nullptr. */
void roster_add_facts(struct roster *roster, const struct reducer_facts *facts);
void roster_add_profile(struct roster *roster, const struct profile *profile, uint32_t origin);
void roster_add_note(struct roster *roster, const char *node, const char *text);

/* These return the numbers for a rank's `node` and `step`. */
uint32_t roster_add_node(struct roster *roster, struct profile_node node);
uint32_t roster_add_step(struct roster *roster, struct profile_step step);
void roster_add_rank(struct roster *roster, const struct profile_rank *rank, uint32_t origin);

/* Fills in the profile's job, nodes, notes, steps, ranks and lost ranks, once. Their text remains the
 * roster's. */
void roster_settle(struct roster *roster, struct profile *profile);

void roster_free(struct roster *roster);
