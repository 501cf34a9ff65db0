/* Writes a sample into the arena. Safe in the signal handler. */
#pragma once

#include "collector/unwind.h"
#include "common/raw_format.h"

/* Where a thread's previous sample went. The next one mostly shares the outer frames and the track. */
struct record_memo {
    const struct raw_file_slot *track_slot;
    uint64_t track_key;
    struct raw_file_track *track;
    const struct raw_file_node *origin;
    size_t depth;
    struct {
        uint64_t key;
        struct raw_file_node *node;
    } frames[PATH_DEPTH_MAX + 1]; /* outermost first */
};

/* interval is the usual CPU time between a thread's samples. */
void record_init(uint64_t interval);

/* The path's node, or nullptr when there is no room. */
struct raw_file_node *record_context(struct record_memo *memo, const struct call_path *path);

/* A thread that has to share its slot is left out of the timeline. */
void record_sample(struct record_memo *memo, struct raw_file_slot *slot, bool owns_slot,
                   const struct call_path *path, uint64_t now, uint64_t weight);
