/* What reading and writing HDF5 share. */
#pragma once

#include <hdf5.h>

#include "database/schema.h"

#define FORMAT_NAME "rankprof"

/* Longer text is cut when it is written. */
#define TEXT_LIMIT 4096

/* Starts the library, and returns an access property list that takes no locks, for H5Pclose. */
hid_t hdf_file_access(void);

/* The type of a column whose elements take `width` bytes, for H5Tclose. */
hid_t hdf_type(enum column_type type, size_t width);

/* How a column's chunks are shuffled: see chunk.h. */
size_t hdf_shuffle_width(enum column_type type, size_t width);

/* Copies `count` fields of 1, 4 or 8 bytes between rows and a column. */
void hdf_copy_fields(void *to, size_t to_stride, const void *from, size_t from_stride, size_t count,
                     size_t width);

int hdf_write_text_attribute(hid_t object, const char *name, const char *text);
int hdf_write_number_attribute(hid_t object, const char *name, uint32_t number);
int hdf_read_text_attribute(hid_t object, const char *name, char *text, size_t size);
int hdf_read_number_attribute(hid_t object, const char *name, uint32_t *number);
