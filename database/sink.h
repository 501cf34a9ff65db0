/* A file that is being written. A failure is remembered, and makes all later writing do nothing.
 *
 * One batch of chunks is compressed in the background while the next is gathered. When a chunk reaches
 * the file depends on sizes alone, so equal profiles are equal files. */
#pragma once

#include "database/background.h"
#include "database/chunk.h"
#include "database/hdf.h"

struct sink_chunk {
    hid_t dataset;
    hsize_t first, end; /* rows */
    void *bytes;
    size_t size, shuffle_width;
};

struct sink_batch {
    struct sink_chunk *chunks;
    size_t count, size;
    struct chunk_codec codec;
};

struct sink {
    hid_t file;
    int failure; /* an errno, or 0 */
    struct sink_batch gathered, packing;
    struct background packer;
};

/* Records a failure if an HDF5 call returned one. */
void sink_check(struct sink *sink, int64_t result);

/* Creation properties of that class, for H5Pclose, that keep the time of day out of the file. */
hid_t sink_properties(hid_t class);

/* Returns a group for H5Gclose. */
hid_t sink_create_group(struct sink *sink, const char *name);

/* Frees the chunk's bytes. Its dataset must stay open until the next sink_flush. */
void sink_add_chunk(struct sink *sink, struct sink_chunk chunk);
void sink_flush(struct sink *sink);

void sink_close(struct sink *sink);
