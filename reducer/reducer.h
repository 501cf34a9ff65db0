/* Fold, merge and resolve. Each writes a profile under a hidden temporary name beside its output,
 * with mode 0600 unless it replaces a file, syncs it and renames it into place; on failure the old
 * output is untouched. None removes an input or prints. Running out of memory ends the process. */
#pragma once

#include "database/profile.h"

/* What the job layer knows. Any text may be nullptr and any number 0 for unknown, and all is copied.
 * Where profiles disagree about the job or a node, each fact comes from the latest `recorded` that
 * knows it; a `recorded` of 0 means now. */
struct reducer_facts {
    struct profile_job job;
    /* At merge, list the expected nodes with `missing` set: it is cleared for each node that any
     * input, then or in a later merge, was folded on. */
    const struct profile_node *nodes;
    /* Only the fields above "derived" are read. Steps that are not listed take their size from the
     * raw files and their selection from `selection` and `by_node` below. A listed step with a size
     * is kept even if nothing of it was measured, and all its selected ranks are then lost. */
    const struct profile_step *steps;
    const struct profile_note *notes;
    size_t node_count, step_count, note_count;
    const char *selection;
    bool by_node;
};

/* In a search folder, a file whose name goes on after this mark may be a copy of the program before it. */
#define KEPT_COPY_MARK '@'

struct reducer_options {
    const struct reducer_facts *facts; /* or nullptr */
    bool keep_source;                  /* merge and resolve: keep the source around hot lines */

    /* Where else to look, in nullptr-terminated lists; or nullptr. */
    const char *const *search_dirs; /* for binaries and debug files */
    const char *const *source_dirs;
    bool debuginfod; /* ask the servers in DEBUGINFOD_URLS; never in an epilogue */

    /* Either may be nullptr. `warn` hears of each input that was left out and each file refused. */
    void (*warn)(void *listener, const char *message);
    void (*progress)(void *listener, const char *stage, size_t done, size_t total);
    void *listener;
};

struct reducer_outcome {
    size_t ranks;   /* in the output */
    size_t skipped; /* inputs that could not be read and are NOT in the output: keep them */
};

/* Turns the raw files in the folder `spool_fd`, which may be in use, into the part `output`. They
 * were measured on the node `host`. With no raw files the part still says that the node reported.
 * A damaged file costs that file only, and leaves a note. Binaries that are not on a network file
 * system are named here, since no other node may see them. `outcome` may be nullptr. */
int reducer_fold(int spool_fd, const char *host, const char *output, const struct reducer_options *options,
                 struct reducer_outcome *outcome, struct error *error);

/* Merges parts and finished profiles, names what is still unnamed, and computes the statistics.
 * `output` may be among the inputs; an output that exists and is not among them is replaced. The
 * result does not depend on the order or grouping of inputs, and a rank that several of them hold
 * counts once, as last seen. An input that is unreadable, or has a later release's additions, is
 * skipped with a note, unless it is the output, is named PROFILE_FILE_NAME, or there is no other.
 * With no inputs, the profile holds the facts alone. */
int reducer_merge(const char *const *inputs, size_t input_count, const char *output,
                  const struct reducer_options *options, struct reducer_outcome *outcome,
                  struct error *error);

/* Names a finished profile again, in place. No name or source that it holds is lost. */
int reducer_resolve(const char *path, const struct reducer_options *options, struct error *error);
