/* Which file a descriptor stands for. The kernel is asked at its first use, so it does not matter how the
 * process came by it; all that the wrappers of close, dup and the like must do is to forget it. */
#pragma once

#include "collector/io/call.h"

/* Where the stdio stream on a descriptor stood after its last wrapped call; see streams.c. */
struct stream_marks {
    void *stream; /* nullptr if there are none */
    char *read, *written;
    uint64_t pushed_back;
    int64_t scanned_to; /* the offset in the file of the buffer's end, or 0 if it is not known */
};

struct descriptor {
    enum { DESCRIPTOR_UNKNOWN, DESCRIPTOR_FILE, DESCRIPTOR_OTHER } state;
    struct file file;
    uint64_t identity;  /* of its device and inode */
    uint64_t checked;   /* when the kernel last confirmed that, by the stopwatch */
    uint64_t witnesses; /* a bit for the hash of each call path that has used it */
    struct stream_marks marks;
};

/* nullptr unless this descriptor or a near one was ever looked up. */
struct descriptor *descriptors_at(int fd);
/* One more than any that was. */
int descriptors_end(void);

/* Fails when it is no file of the program's. */
bool descriptors_find(struct call *call, int fd, struct file *file);

/* Counts a call on a file that descriptors_find gave, and that is still open. */
void descriptors_count_found(struct call *call, int fd, struct file *file, const struct effect *effect);

/* Finds and counts. Returns whether it did. */
bool descriptors_count(struct call *call, int fd, const struct effect *effect);

/* For a call that tried to open `path`, and gave `fd`. */
void descriptors_count_open(struct call *call, int fd, int folder_fd, const char *path);

void descriptors_forget(int fd);
void descriptors_forget_range(unsigned first, unsigned last);
