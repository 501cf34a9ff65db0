/* Writes a table's rows as one dataset for each column, a chunk at a time. A failure is remembered
 * in the sink, and makes all later writing do nothing. */
#pragma once

#include "database/chunk.h"
#include "database/hdf.h"

struct sink {
    hid_t file;
    struct chunk_codec codec;
    int failure; /* an errno, or 0 */
};

/* Records a failure if an HDF5 call returned one. */
void sink_check(struct sink *sink, int64_t result);

/* Returns a group for H5Gclose. */
hid_t sink_create_group(struct sink *sink, const char *name);

/* For tables with no text. */
struct table_writer *table_writer_open(struct sink *sink, enum table_id id);
void table_writer_append(struct table_writer *writer, const void *rows, size_t count);
void table_writer_close(struct table_writer *writer);

void table_write_whole(struct sink *sink, enum table_id id, const void *rows, size_t count);
