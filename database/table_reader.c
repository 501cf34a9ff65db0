#include "database/table_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "database/memory.h"

#define WINDOW_BYTES (1 << 20)

struct column_reader {
    const struct column *column;
    hid_t dataset, type;
    size_t width;
    /* The chunks are as table_writer makes them. Those of a file that was repacked are left to HDF5. */
    bool own_chunks;
    char *window;
    size_t window_rows;
    uint64_t window_first; /* UINT64_MAX while it holds nothing */
};

struct table_reader {
    struct source *source;
    const struct table *table;
    uint64_t count;
    struct column_reader columns[];
};

static bool has_own_filters(const struct column_reader *in, hid_t properties)
{
    int count = hdf_shuffle_width(in->column->type, in->width) > 1 ? 2 : 1;
    if (H5Pget_nfilters(properties) != count)
        return false;
    for (int i = 0; i < count; i++)
        if (H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, 0, nullptr, nullptr) !=
            (i == count - 1 ? H5Z_FILTER_DEFLATE : H5Z_FILTER_SHUFFLE))
            return false;
    return true;
}

static void choose_window(struct column_reader *in, uint64_t count, bool same_type)
{
    hid_t properties = H5Dget_create_plist(in->dataset);
    hsize_t chunk_rows = 0;
    in->own_chunks = same_type && H5Pget_layout(properties) == H5D_CHUNKED &&
                     H5Pget_chunk(properties, 1, &chunk_rows) == 1 && chunk_rows > 0 &&
                     chunk_rows <= WINDOW_BYTES / in->width && has_own_filters(in, properties);
    in->window_rows = in->own_chunks ? chunk_rows : MIN(count, WINDOW_BYTES / in->width);
    in->window_first = UINT64_MAX;
    H5Pclose(properties);
}

/* Returns what is wrong with the column, or nullptr. */
static const char *open_column(struct column_reader *in, hid_t group, uint64_t *count)
{
    in->dataset = H5Dopen2(group, in->column->name, H5P_DEFAULT);
    if (in->dataset < 0)
        return "is missing or unreadable";

    hid_t space = H5Dget_space(in->dataset), stored = H5Dget_type(in->dataset);
    bool is_text = in->column->type == COLUMN_TEXT;
    in->width = is_text ? H5Tget_size(stored) : schema_field_size(in->column);
    in->type = hdf_type(in->column->type, in->width);
    /* HDF5 will not convert between ASCII, as h5py marks bytes, and UTF-8. */
    if (is_text)
        H5Tset_cset(in->type, H5Tget_cset(stored));
    bool fits = H5Sget_simple_extent_ndims(space) == 1 && in->width > 0 && in->width <= TEXT_LIMIT &&
                H5Tget_class(stored) == H5Tget_class(in->type) && H5Tis_variable_str(stored) == 0;
    if (fits) {
        *count = (uint64_t)H5Sget_simple_extent_npoints(space);
        choose_window(in, *count, H5Tequal(stored, in->type) > 0);
    }
    H5Tclose(stored);
    H5Sclose(space);
    return fits ? nullptr : "has the wrong type or shape";
}

struct table_reader *table_reader_open(struct source *source, enum table_id id, struct error *error)
{
    const struct table *table = &schema[id];
    struct table_reader *reader =
        memory_new(1, sizeof *reader + table->column_count * sizeof *reader->columns);
    reader->source = source;
    reader->table = table;
    if (table->added && H5Lexists(source->file, table->name, H5P_DEFAULT) == 0)
        return reader;
    hid_t group = H5Gopen2(source->file, table->name, H5P_DEFAULT);
    for (size_t i = 0; reader && i < table->column_count; i++) {
        struct column_reader *in = &reader->columns[i];
        uint64_t count = 0;
        in->column = &table->columns[i];
        if (in->column->added && H5Lexists(group, in->column->name, H5P_DEFAULT) == 0)
            continue;
        const char *fault = open_column(in, group, &count);
        if (!fault &&
            ((i && count != reader->count) || count > source->file_size * BEST_COMPRESSION / in->width))
            fault = "has the wrong length";
        reader->count = count;
        if (fault) {
            error_set(error, "/%s/%s %s", table->name, in->column->name, fault);
            table_reader_close(reader);
            reader = nullptr;
        }
    }
    H5Gclose(group);
    return reader;
}

uint64_t table_reader_count(const struct table_reader *reader)
{
    return reader->count;
}

void table_reader_close(struct table_reader *reader)
{
    for (size_t i = 0; reader && i < reader->table->column_count; i++) {
        struct column_reader *in = &reader->columns[i];
        if (in->dataset > 0) {
            H5Tclose(in->type);
            H5Dclose(in->dataset);
        }
        free(in->window);
    }
    free(reader);
}

static bool read_own_chunk(struct source *source, struct column_reader *in, hsize_t first)
{
    hsize_t size;
    if (H5Dget_chunk_storage_size(in->dataset, &first, &size) < 0 || size > source->file_size)
        return false;
    void *packed = memory_resize(nullptr, size, 1);
    uint32_t skipped_filters;
    bool whole = H5Dread_chunk(in->dataset, H5P_DEFAULT, &first, &skipped_filters, packed) >= 0 &&
                 chunk_unpack(&source->codec, packed, size, in->window, in->window_rows * in->width,
                              hdf_shuffle_width(in->column->type, in->width));
    free(packed);
    return whole;
}

static bool read_through_library(struct column_reader *in, hsize_t first, hsize_t count)
{
    hid_t stored = H5Dget_space(in->dataset), wanted = H5Screate_simple(1, &count, nullptr);
    bool whole = H5Sselect_hyperslab(stored, H5S_SELECT_SET, &first, nullptr, &count, nullptr) >= 0 &&
                 H5Dread(in->dataset, in->type, wanted, stored, H5P_DEFAULT, in->window) >= 0;
    H5Sclose(wanted);
    H5Sclose(stored);
    return whole;
}

static bool move_window(struct table_reader *reader, struct column_reader *in, uint64_t first)
{
    if (!in->window)
        in->window = memory_resize(nullptr, in->window_rows, in->width);
    bool whole = in->own_chunks
                     ? read_own_chunk(reader->source, in, first)
                     : read_through_library(in, first, MIN(in->window_rows, reader->count - first));
    in->window_first = whole ? first : UINT64_MAX;
    return whole;
}

static void copy_out(struct table_reader *reader, const struct column_reader *in, const char *from,
                     size_t count, char *rows)
{
    size_t row_size = reader->table->row_size;
    if (in->column->type == COLUMN_TEXT) {
        const char *text = nullptr;
        for (size_t i = 0; i < count; i++, from += in->width) {
            if (!text || memcmp(from, from - in->width, in->width) != 0)
                text = pool_bytes(&reader->source->texts, from, strnlen(from, in->width));
            *schema_text(in->column, rows + i * row_size) = text;
        }
    } else if (in->column->type == COLUMN_BOOL) {
        for (size_t i = 0; i < count; i++)
            *(bool *)(rows + i * row_size + in->column->offset) = from[i] != 0;
    } else {
        hdf_copy_fields(rows + in->column->offset, row_size, from, in->width, count, in->width);
    }
}

static bool read_column(struct table_reader *reader, struct column_reader *in, uint64_t first, size_t count,
                        char *rows)
{
    if (!in->dataset) {
        static const uint64_t zero;
        hdf_copy_fields(rows + in->column->offset, reader->table->row_size, (const char *)&zero, 0, count,
                        schema_field_size(in->column));
        return true;
    }
    while (count) {
        size_t skipped = first % in->window_rows, taken = MIN(count, in->window_rows - skipped);
        if (in->window_first != first - skipped && !move_window(reader, in, first - skipped))
            return false;
        copy_out(reader, in, in->window + skipped * in->width, taken, rows);
        rows += taken * reader->table->row_size;
        first += taken;
        count -= taken;
    }
    return true;
}

int table_read(struct table_reader *reader, size_t columns, uint64_t first, size_t count, void *rows,
               struct error *error)
{
    const struct table *table = reader->table;
    /* Rows that stay in the cache while each column is copied into them. */
    const size_t batch = 1024;
    for (size_t done = 0; done < count; done += batch)
        for (size_t i = 0; i < MIN(columns, table->column_count); i++)
            if (!read_column(reader, &reader->columns[i], first + done, MIN(batch, count - done),
                             (char *)rows + done * table->row_size))
                return error_set(error, "/%s/%s is corrupt", table->name, table->columns[i].name);
    return 0;
}
