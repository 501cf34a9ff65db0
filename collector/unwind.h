/* Turns an interrupted thread's registers into its call path. Safe in the signal handler, and whatever
 * the stack holds: every read is checked first. It never guesses a caller. */
#pragma once

#include "collector/arch.h"
#include "common/activity.h"

#define PATH_DEPTH_MAX 1024

struct stack_bounds {
    uintptr_t low, high;
};

/* Where a thread's paths go on in another thread: those of an OpenMP worker, at the code that opened its
 * region. The runtime's frames next to the join are left out, so that all threads have the same paths. */
struct path_origin {
    struct raw_file_node *context; /* takes the place of the frames above `frame` */
    uintptr_t frame;               /* an address in the stack frame of a function of ours, or 0 */
    /* With no frame, samples join where the runtime began the thread, for as long as *lease is `term`. Calls
     * do not, as one that blocks can outlast that. */
    const uint64_t *lease;
    uint64_t term;
};

struct call_path {
    struct raw_file_node *origin; /* the node that the frames hang from, or nullptr */
    size_t depth;
    enum activity activity;
    unsigned lookups; /* addresses that were not cached */
    bool is_doubtful; /* the last of them could not be looked up just now */
    /* Keys of the arena, innermost first. The last is RAW_OWNER_TRUNCATED when the root was not reached. */
    uint64_t frames[PATH_DEPTH_MAX + 1];
};

/* `origin` may be nullptr. */
void unwind(const mcontext_t *interrupted, struct stack_bounds stack, const struct path_origin *origin,
            struct call_path *path);

/* Ends the path in RAW_OWNER_OVERHEAD if it was our own code that was interrupted. */
void unwind_mark_overhead(const mcontext_t *interrupted, struct call_path *path);

/* The words of the stack, from `anchor` up, on which a path depends, each placed by those before it. */
struct trail {
    uintptr_t anchor; /* the frame pointer of the innermost frame that it covers */
    bool is_whole;    /* the path depends on nothing else */
    size_t length;
    struct trail_word {
        const uintptr_t *place;
        uintptr_t value;
    } words[PATH_DEPTH_MAX];
};

/* The first of the words that the stack no longer holds, or nullptr. */
static inline const struct trail_word *trail_difference(const struct trail_word *words, size_t length)
{
    for (const struct trail_word *word = words; word < words + length; word++)
        if (__builtin_expect(*word->place != word->value, 0))
            return word;
    return nullptr;
}

/* As unwind, for a thread's own registers, and with `callee` (unless nullptr) as the innermost frame. */
void unwind_call(const mcontext_t *registers, struct stack_bounds stack, const struct path_origin *origin,
                 const void *callee, struct call_path *path, struct trail *trail);
