/* Writes a table's rows as one dataset for each column, a chunk at a time. */
#pragma once

#include "database/sink.h"

/* For tables with no text. */
struct table_writer *table_writer_open(struct sink *sink, enum table_id id);
void table_writer_append(struct table_writer *writer, const void *rows, size_t count);
void table_writer_close(struct table_writer *writer);

void table_write_whole(struct sink *sink, enum table_id id, const void *rows, size_t count);
