/* Counts the calls on a stdio stream. The C library reads and writes its buffer past all wrappers, so the
 * bytes are those that the program hands over or takes. */
#pragma once

#include <pthread.h>
#include <stdio.h>

#include "collector/io/descriptors.h"

enum stream_locking { UNLOCKED, LOCKED };

struct stream_call {
    FILE *stream; /* nullptr if the call is not counted */
    struct file file;
    struct stream_marks *marks, unkept;
    uint64_t inline_read, inline_written; /* since the stream's last wrapped call */
    size_t unread, unwritten;             /* in the buffer before the call */
    bool is_locked;
    struct _pthread_cleanup_buffer unlocking;

    /* For scanf. */
    const char *read_end;
    uint64_t first_word;
};

/* A call that the buffer serves with fewer than IO_TINY bytes is not timed: that would take longer than it
 * does. These say how many the call wants; SIZE_MAX always times it. */
struct stream_wish {
    size_t read, write;
};
#define ANY_AMOUNT ((struct stream_wish){SIZE_MAX, SIZE_MAX})
#define TO_READ(size) ((struct stream_wish){.read = (size)})
#define TO_WRITE(size) ((struct stream_wish){.write = (size)})

/* Returns whether the call is counted. If so the stream is locked, as asked, until one of the next four. */
bool streams_begin(struct stream_call *on, struct call *call, FILE *stream, enum stream_locking locking,
                   struct stream_wish wish);
void streams_end(struct stream_call *on, struct call *call, uint64_t read, uint64_t written);
/* For ungetc, which is not counted as a call. */
void streams_end_pushed_back(struct stream_call *on, struct call *call, bool has_pushed);
/* For a call that closes the stream, before it is made. Gives what is to be counted after it. */
struct effect streams_end_for_good(struct stream_call *on);

/* scanf does not say how much it has read. */
void streams_begin_scan(struct stream_call *on, struct call *call, FILE *stream);
void streams_end_scan(struct stream_call *on, struct call *call);

struct fullest_stream {
    int fd; /* or -1 */
    size_t bytes;
};

/* Counts what inline getc and putc have done on all streams; for a call with no thread, forgets it. Returns
 * the stream that has the most to flush. */
struct fullest_stream streams_settle_all(struct call *call);
