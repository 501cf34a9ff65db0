/* One wrapped call, and how it is entered in the books: by call path, by file, and by both. The functions
 * that count do nothing for a call with no thread. */
#pragma once

#include "collector/io/files.h"
#include "collector/probe.h"

struct call {
    struct thread *thread;
    const void *callee;
    const uintptr_t *frame; /* the wrapper's */
    uint64_t start, end;    /* of the stopwatch; 0 if the call is not timed */
    uint64_t *amounts;      /* of its call path, once they are found */
};

enum effect_kind { EFFECT_PLAIN, EFFECT_TINY_READ, EFFECT_TINY_WRITE, EFFECT_METADATA };

/* What a call did to one file. */
struct effect {
    uint64_t read, written;
    enum effect_kind kind;
    bool bytes_only; /* the call and its time are counted elsewhere */
};

#define METADATA (&(const struct effect){.kind = EFFECT_METADATA})
#define PLAIN (&(const struct effect){})

static inline void call_start(struct call *call)
{
    if (call->thread)
        call->start = stopwatch_now();
}

static inline void call_stop(struct call *call)
{
    if (call->start)
        call->end = stopwatch_now();
}

static inline uint64_t bytes_of(long result)
{
    return result > 0 ? (uint64_t)result : 0;
}

extern struct form call_metrics __attribute__((visibility("hidden")));

/* The amounts of the call's path. */
static inline uint64_t *call_amounts(struct call *call)
{
    if (!call->amounts)
        call->amounts = calls_find(call->thread, &call_metrics, call->callee, call->frame);
    return call->amounts;
}

/* Whether a file that this call is the first to meet is one that MPI uses for its own ends. */
bool call_is_mpi_own(struct call *call, const char *name);

/* Returns whether the file has become heavy enough for files_promote. */
bool call_count(struct call *call, const struct file *file, const struct effect *effect);

/* For a call that names a file. `is_folder` may be false when that is not known. */
void call_count_path(struct call *call, int folder_fd, const char *path, bool failed, bool is_folder);
