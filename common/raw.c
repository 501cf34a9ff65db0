#include "common/raw.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/raw_steering.h"
#include "common/util.h"

/* Reads the part of the sparse file that is in use, and `margin` bytes that may be by now. */
static struct raw *read_snapshot(int fd, size_t margin, struct error *error)
{
    struct raw_file_header header = {};
    ssize_t size = pread(fd, &header, sizeof header, 0);
    size_t wanted = sizeof header + MIN(header.allocated, RAW_SIZE_MAX) + margin;
    char *bytes = size < 0 ? nullptr : malloc(wanted);
    struct raw *raw = nullptr;
    if (!bytes || (size = pread(fd, bytes, wanted, 0)) < 0)
        error_errno(error, "cannot read it");
    else
        raw = raw_parse(bytes, (size_t)size, error);
    free(bytes);
    return raw;
}

struct raw *raw_read(int directory_fd, const char *name, struct error *error)
{
    int fd = openat(directory_fd, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0) {
        error_errno(error, "cannot open %s", name);
        return nullptr;
    }
    /* A running rank can link new records while the copy is made. */
    static const size_t margins[] = {0, 64 << 10, 1 << 20, 16 << 20};
    struct raw *raw = nullptr;
    for (size_t i = 0; i < ARRAY_SIZE(margins) && !raw; i++)
        raw = read_snapshot(fd, margins[i], error);
    close(fd);
    if (!raw)
        error_prefix(error, "%s", name);
    return raw;
}

void raw_prolong(struct raw *raw, uint64_t end)
{
    if (end <= raw->end)
        return;
    struct raw_file_steering steering = {.delay = raw->steering_delay, .limit = raw->steering_limit};
    uint64_t life = end - raw->start, word = steering_past_deadlines(&steering, raw->steering_word, life);
    raw->end = end;
    raw->paused_time = MAX(raw->paused_time, life - MIN(life, steering_measured_by(word, life)));
    raw->paused_by &= ~RAW_PAUSED_AT_END;
    if (raw->paused_time)
        raw->paused_by |= (raw->steering_word | word) & RAW_PAUSED;
    if (word & RAW_PAUSED)
        raw->paused_by |= RAW_PAUSED_AT_END;
}

void raw_free(struct raw *raw)
{
    if (!raw)
        return;
    for (size_t i = 0; i < raw->module_count; i++)
        free((char *)raw->modules[i].path);
    for (size_t i = 0; i < raw->entry_count; i++)
        free((char *)raw->entries[i].name);
    free(raw->forms);
    free(raw->amounts);
    free(raw->entries);
    free(raw->modules);
    free(raw->contexts);
    free(raw->values);
    free(raw->threads);
    free(raw->tracks);
    free(raw->busy);
    free(raw);
}

const char *raw_trouble_text(uint32_t trouble)
{
    switch (trouble) {
    case RAW_TROUBLE_BUDGET:
        return "the raw file reached its size limit, so new call paths went to <truncated>; raise the "
               "site's spool cap, 'ulimit -f' or 'ulimit -v'";
    case RAW_TROUBLE_DISK_FULL:
        return "the spool's file system filled up, so new call paths went to <truncated>";
    case RAW_TROUBLE_NO_UNWINDER:
        return "libunwind could not be loaded, so callers are missing; install it on the node or in the "
               "container";
    case RAW_TROUBLE_NO_TIMER:
        return "some threads got no timer, so their time is <unsampled>; raise 'ulimit -i' or 'ulimit -v'";
    case RAW_TROUBLE_RATE:
        return "perf events were refused, so the rate is the kernel's tick at most; faster rates need "
               "kernel.perf_event_paranoid at 2 or less";
    case RAW_TROUBLE_SANDBOX:
        return "a process shut itself in a sandbox, where measuring could kill it, so its later time is "
               "<unsampled> or left out";
    default:
        return nullptr;
    }
}
