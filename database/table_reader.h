/* Reads runs of a table's rows from its columns, keeping the latest chunk of each. */
#pragma once

#include "database/chunk.h"
#include "database/hdf.h"

struct source {
    hid_t file;
    uint64_t file_size;
    struct chunk_codec codec;
    struct text_pool texts;
};

/* Errors name the column and its fault, but not the file. */
struct table_reader *table_reader_open(struct source *source, enum table_id id, struct error *error);
uint64_t table_reader_count(const struct table_reader *reader);
void table_reader_close(struct table_reader *reader);

/* Fills in the first `columns` columns of `count` rows. */
#define ALL_COLUMNS SIZE_MAX
int table_read(struct table_reader *reader, size_t columns, uint64_t first, size_t count, void *rows,
               struct error *error);
