#include "collector/io/call.h"

#include <errno.h>

#include "collector/io/heavy.h"
#include "collector/io/places.h"

enum { CALLS, BYTES_READ, BYTES_WRITTEN, TIMES, PLACE = TIMES + EFFECT_METADATA + 1 };

/* The times are in the order of enum effect_kind, and the first takes in the others. */
struct form call_metrics = {.description = {"",
                                            {{"io_calls", "count"},
                                             {"io_bytes_read", "bytes"},
                                             {"io_bytes_written", "bytes"},
                                             {"io_time", "ns"},
                                             {"io_tiny_read_time", "ns"},
                                             {"io_tiny_write_time", "ns"},
                                             {"io_metadata_time", "ns"},
                                             {".place", "count"}}}};

static struct place *place_of(struct call *call)
{
    uint64_t *link = &call_amounts(call)[PLACE];
    return arena_at(*link, sizeof(struct place)) ?: places_learn(call->thread, call->callee, link);
}

bool call_is_mpi_own(struct call *call, const char *name)
{
    return mpi_owns_file(place_of(call)->role, name);
}

static void add_time(uint64_t *times, enum effect_kind kind, uint64_t time)
{
    times[EFFECT_PLAIN] += time;
    if (kind != EFFECT_PLAIN)
        times[kind] += time;
}

bool call_count(struct call *call, const struct file *file, const struct effect *effect)
{
    uint64_t time = effect->bytes_only ? 0 : stopwatch_between(call->start, call->end);
    uint64_t *amounts = call_amounts(call);
    amounts[CALLS] += !effect->bytes_only;
    amounts[BYTES_READ] += effect->read;
    amounts[BYTES_WRITTEN] += effect->written;

    bool is_metadata = effect->kind == EFFECT_METADATA;
    const uint64_t change[FILE_COLUMNS] = {
        [FILE_BYTES_READ] = effect->read,
        [FILE_BYTES_WRITTEN] = effect->written,
        [FILE_CALLS] = !effect->bytes_only,
        [FILE_TIME] = time,
        [FILE_TINY_READS] = effect->kind == EFFECT_TINY_READ,
        [FILE_TINY_WRITES] = effect->kind == EFFECT_TINY_WRITE,
        [FILE_METADATA_CALLS] = is_metadata,
        [FILE_METADATA_TIME] = is_metadata ? time : 0,
    };
    files_add(file->amounts, change);
    if (time) {
        add_time(amounts + TIMES, effect->kind, time);
        add_time(places_times(call->thread, place_of(call), file, amounts[TIMES]), effect->kind, time);
    }
    return file->grouped && heavy_add(file, change);
}

void call_count_path(struct call *call, int folder_fd, const char *path, bool failed, bool is_folder)
{
    /* After these errors the kernel may not have been able to read the path. */
    if (!call->thread || !path || (failed && (errno == EFAULT || errno == EINVAL || errno == ENOSYS)))
        return;
    struct name *name = names_borrow();
    if (name && names_of_path(name, folder_fd, path, is_folder) && !call_is_mpi_own(call, name->text)) {
        struct file file = files_find(name, FILES_LOOKED_UP);
        if (call_count(call, &file, METADATA))
            files_promote(name, &file);
    }
    names_return(name);
}
