#include "database/table_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "database/memory.h"

/* Small enough that reading one rank unpacks little else. */
#define CHUNK_BYTES (128 << 10)
/* A column up to this size lies in its dataset's header, which has a checksum too. */
#define COMPACT_BYTES 512

struct column_writer {
    const struct column *column;
    hid_t dataset; /* 0 until the first chunk is written */
    size_t width, chunk_rows;
    char *chunk;
    size_t filled, written; /* rows */
};

struct table_writer {
    struct sink *sink;
    const struct table *table;
    hid_t group;
    struct column_writer columns[];
};

/* Closes the properties. */
static void create_dataset(struct table_writer *writer, struct column_writer *out, hid_t properties,
                           hsize_t most_rows)
{
    hsize_t rows = out->filled;
    hid_t space = H5Screate_simple(1, &rows, &most_rows);
    hid_t type = hdf_type(out->column->type, out->width);
    out->dataset =
        H5Dcreate2(writer->group, out->column->name, type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
    sink_check(writer->sink, out->dataset);
    if (out->column->unit)
        sink_check(writer->sink, hdf_write_text_attribute(out->dataset, "unit", out->column->unit));
    H5Tclose(type);
    H5Sclose(space);
    H5Pclose(properties);
}

static void create_chunked(struct table_writer *writer, struct column_writer *out, hsize_t most_rows)
{
    hid_t properties = sink_properties(H5P_DATASET_CREATE);
    hsize_t chunk_rows = out->chunk_rows;
    H5Pset_chunk(properties, 1, &chunk_rows);
    if (hdf_shuffle_width(out->column->type, out->width) > 1)
        H5Pset_shuffle(properties);
    H5Pset_deflate(properties, CHUNK_LEVEL);
    create_dataset(writer, out, properties, most_rows);
}

static void write_compact(struct table_writer *writer, struct column_writer *out)
{
    hid_t properties = sink_properties(H5P_DATASET_CREATE);
    H5Pset_layout(properties, H5D_COMPACT);
    create_dataset(writer, out, properties, out->filled);
    hid_t type = hdf_type(out->column->type, out->width);
    if (out->filled)
        sink_check(writer->sink, H5Dwrite(out->dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out->chunk));
    H5Tclose(type);
}

static void write_chunk(struct table_writer *writer, struct column_writer *out)
{
    size_t size = out->chunk_rows * out->width, end = out->written + out->filled;
    memset(out->chunk + out->filled * out->width, 0, size - out->filled * out->width);
    sink_add_chunk(writer->sink, (struct sink_chunk){out->dataset, out->written, end, out->chunk, size,
                                                     hdf_shuffle_width(out->column->type, out->width)});
    out->chunk = nullptr;
    out->written = end;
    out->filled = 0;
}

static void fill(struct column_writer *out, const char *rows, size_t row_size, size_t count)
{
    if (!out->chunk)
        out->chunk = memory_resize(nullptr, CHUNK_BYTES, 1);
    char *to = out->chunk + out->filled * out->width;
    if (out->column->type != COLUMN_TEXT) {
        hdf_copy_fields(to, out->width, rows + out->column->offset, row_size, count, out->width);
    } else {
        memset(to, 0, count * out->width);
        for (size_t i = 0; i < count; i++) {
            const char *text = *schema_text(out->column, rows + i * row_size) ?: "";
            size_t length = bytes_within(text, strlen(text), out->width);
            strncpy(to + i * out->width, text, length);
        }
    }
    out->filled += count;
}

static void append_column(struct table_writer *writer, struct column_writer *out, const char *rows,
                          size_t count)
{
    while (count && !writer->sink->failure) {
        if (out->filled == out->chunk_rows) {
            if (!out->dataset)
                create_chunked(writer, out, H5S_UNLIMITED);
            write_chunk(writer, out);
        }
        size_t taken = MIN(count, out->chunk_rows - out->filled);
        fill(out, rows, writer->table->row_size, taken);
        rows += taken * writer->table->row_size;
        count -= taken;
    }
}

static void finish_column(struct table_writer *writer, struct column_writer *out)
{
    if (!out->dataset && out->filled * out->width <= COMPACT_BYTES) {
        write_compact(writer, out);
        return;
    }
    if (!out->dataset) {
        out->chunk_rows = out->filled;
        create_chunked(writer, out, out->filled);
    }
    write_chunk(writer, out);
}

static size_t text_width(const struct column *column, const char *rows, size_t row_size, size_t count)
{
    size_t width = 1;
    for (size_t i = 0; i < count; i++) {
        size_t length = strnlen(*schema_text(column, rows + i * row_size) ?: "", TEXT_LIMIT);
        width = MAX(width, length);
    }
    return width;
}

static struct table_writer *open_for(struct sink *sink, enum table_id id, const void *rows, size_t count)
{
    const struct table *table = &schema[id];
    struct table_writer *writer =
        memory_new(1, sizeof *writer + table->column_count * sizeof *writer->columns);
    writer->sink = sink;
    writer->table = table;
    writer->group = sink_create_group(sink, table->name);
    for (size_t i = 0; i < table->column_count; i++) {
        struct column_writer *out = &writer->columns[i];
        out->column = &table->columns[i];
        out->width = out->column->type == COLUMN_TEXT ? text_width(out->column, rows, table->row_size, count)
                                                      : schema_field_size(out->column);
        out->chunk_rows = CHUNK_BYTES / out->width;
    }
    return writer;
}

struct table_writer *table_writer_open(struct sink *sink, enum table_id id)
{
    return open_for(sink, id, nullptr, 0);
}

void table_writer_append(struct table_writer *writer, const void *rows, size_t count)
{
    errno = 0;
    for (size_t i = 0; i < writer->table->column_count; i++)
        append_column(writer, &writer->columns[i], rows, count);
}

void table_writer_close(struct table_writer *writer)
{
    if (!writer)
        return;
    errno = 0;
    for (size_t i = 0; i < writer->table->column_count && !writer->sink->failure; i++)
        finish_column(writer, &writer->columns[i]);
    sink_flush(writer->sink);
    for (size_t i = 0; i < writer->table->column_count; i++) {
        struct column_writer *out = &writer->columns[i];
        if (out->dataset > 0)
            sink_check(writer->sink, H5Dclose(out->dataset));
        free(out->chunk);
    }
    H5Gclose(writer->group);
    free(writer);
}

void table_write_whole(struct sink *sink, enum table_id id, const void *rows, size_t count)
{
    struct table_writer *writer = open_for(sink, id, rows, count);
    table_writer_append(writer, rows, count);
    table_writer_close(writer);
}
