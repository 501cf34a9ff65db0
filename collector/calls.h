/* Amounts by call path, for a probe's wrappers. Each column of a form without a ledger's name becomes a
 * metric. Safe in the program's signal handlers, and leaves errno alone.
 *
 *     struct thread *thread = calls_thread();
 *     if (!thread)
 *         return NEXT(write)(fd, bytes, size);
 *     uint64_t *amounts = CALLS_HERE(thread, &metrics, ORIGINAL(write)), start = stopwatch_now();
 *     ...
 *     amounts[TIME] += stopwatch_since(start);
 *
 * The amounts lie in the arena and never move. They are the thread's own, so a plain addition will do. */
#pragma once

#include "collector/ledger.h"
#include "collector/steering.h"
#include "collector/thread.h"

/* The calling thread if its calls are to be counted now, and otherwise nullptr. */
static inline struct thread *calls_thread(void)
{
    struct thread *thread = this_thread;
    return thread && thread->owns_slot && !process.ended && steering_is_open() ? thread : nullptr;
}

/* The amounts of the exact call path that leads here, with `callee` (the address of a function, or nullptr)
 * as its innermost frame. Our own frames are left out. A path that was seen before costs a load for each of
 * its frames. Never nullptr: with no room for the path, the amounts go to <truncated>. */
#define CALLS_HERE(thread, form, callee)                                                                     \
    ({                                                                                                       \
        uint64_t *found_amounts = calls_find(thread, form, callee, __builtin_frame_address(0));              \
        __asm__ volatile("" : "+r"(found_amounts)); /* no tail call, as it reads this frame */               \
        found_amounts;                                                                                       \
    })
uint64_t *calls_find(struct thread *thread, struct form *form, const void *callee, const uintptr_t *frame)
    SHARED(calls_find);

/* For a wrapper that keeps a path of its own for a moment: copies the trail of the one that calls_find has
 * just found. Returns its length, or 0 if it has none that fits. */
size_t calls_copy_trail(struct thread *thread, struct form *form, const void *callee, const uintptr_t *frame,
                        struct trail_word *words, size_t room) SHARED(calls_copy_trail);

/* The node of the call path that leads here, for a struct path_origin; nullptr when there is no room. */
#define CALLS_CONTEXT(thread, callee) ((struct raw_file_node *)CALLS_HERE(thread, nullptr, callee))

/* For a probe's part of the signal handler: the amounts at the interrupted code, and at the sample just
 * taken. */
uint64_t *calls_interrupted(struct thread *thread, struct form *form, const mcontext_t *registers)
    SHARED(calls_interrupted);
uint64_t *calls_sampled(struct thread *thread, struct form *form) SHARED(calls_sampled);

/* The amounts at a root that is no code: RAW_OWNER_TRUNCATED, RAW_OWNER_UNSAMPLED or RAW_OWNER_BLOCKED. */
uint64_t *calls_unplaced(struct thread *thread, struct form *form, unsigned owner) SHARED(calls_unplaced);

/* Call this when code is unloaded, and in the child of a fork. */
void calls_forget_paths(void);

/* Frees what the thread has remembered. */
void calls_release(struct thread *thread);
