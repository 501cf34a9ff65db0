#include "database/sink.h"

#include <errno.h>
#include <stdlib.h>

#include "database/memory.h"

#define LINKS_IN_HEADER 64
/* Enough to be worth a thread. */
#define BATCH_BYTES (1 << 20)

void sink_check(struct sink *sink, int64_t result)
{
    if (result < 0 && !sink->failure)
        sink->failure = errno ? errno : EIO;
}

hid_t sink_properties(hid_t class)
{
    hid_t properties = H5Pcreate(class);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

hid_t sink_create_group(struct sink *sink, const char *name)
{
    hid_t properties = sink_properties(H5P_GROUP_CREATE);
    H5Pset_link_phase_change(properties, LINKS_IN_HEADER, LINKS_IN_HEADER);
    hid_t group = H5Gcreate2(sink->file, name, H5P_DEFAULT, properties, H5P_DEFAULT);
    sink_check(sink, group);
    H5Pclose(properties);
    return group;
}

static void *pack_batch(void *argument)
{
    struct sink_batch *batch = argument;
    for (size_t i = 0; i < batch->count; i++) {
        struct sink_chunk *chunk = &batch->chunks[i];
        void *plain = chunk->bytes;
        chunk->bytes = chunk_pack(&batch->codec, plain, chunk->size, chunk->shuffle_width, &chunk->size);
        free(plain);
    }
    return nullptr;
}

static void write_batch(struct sink *sink, struct sink_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        const struct sink_chunk *chunk = &batch->chunks[i];
        errno = 0;
        if (chunk->first && !sink->failure)
            sink_check(sink, H5Dset_extent(chunk->dataset, &chunk->end));
        if (!sink->failure)
            sink_check(sink, H5Dwrite_chunk(chunk->dataset, H5P_DEFAULT, 0, &chunk->first, chunk->size,
                                            chunk->bytes));
        free(chunk->bytes);
    }
    free(batch->chunks);
    *batch = (struct sink_batch){.codec = batch->codec};
}

void sink_add_chunk(struct sink *sink, struct sink_chunk chunk)
{
    APPEND(sink->gathered.chunks, sink->gathered.count, chunk);
    sink->gathered.size += chunk.size;
    if (sink->gathered.size < BATCH_BYTES)
        return;
    background_wait(&sink->packer);
    struct sink_batch packed = sink->packing;
    sink->packing = sink->gathered;
    background_start(&sink->packer, pack_batch, &sink->packing);
    sink->gathered = packed;
    write_batch(sink, &sink->gathered);
}

void sink_flush(struct sink *sink)
{
    pack_batch(&sink->gathered);
    background_wait(&sink->packer);
    write_batch(sink, &sink->packing);
    write_batch(sink, &sink->gathered);
}

void sink_close(struct sink *sink)
{
    errno = 0;
    if (sink->file > 0)
        sink_check(sink, H5Fclose(sink->file));
    chunk_codec_free(&sink->gathered.codec);
    chunk_codec_free(&sink->packing.codec);
}
