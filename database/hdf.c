#include "database/hdf.h"

#include <string.h>

hid_t hdf_file_access(void)
{
    /* The library's exit handler crashes on a file that a full disk kept from closing. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* Files are published by rename and never changed, and NFS may refuse even a lock for reading. */
#if H5_VERSION_GE(1, 10, 7) && !(H5_VERS_MINOR == 12 && H5_VERS_RELEASE == 0)
    H5Pset_file_locking(access, false, true);
#endif
    /* From this version on, all of a file's structure has checksums. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110);
    return access;
}

hid_t hdf_type(enum column_type type, size_t width)
{
    switch (type) {
    case COLUMN_U32:
        return H5Tcopy(H5T_NATIVE_UINT32);
    case COLUMN_U64:
        return H5Tcopy(H5T_NATIVE_UINT64);
    case COLUMN_DOUBLE:
        return H5Tcopy(H5T_NATIVE_DOUBLE);
    case COLUMN_BOOL:
        return H5Tcopy(H5T_NATIVE_UINT8);
    case COLUMN_ROW:
        return H5Tcopy(H5T_NATIVE_INT32); /* so that PROFILE_NONE is -1 */
    case COLUMN_TEXT:
        break;
    }
    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, width);
    H5Tset_strpad(text, H5T_STR_NULLPAD);
    H5Tset_cset(text, H5T_CSET_UTF8);
    return text;
}

size_t hdf_shuffle_width(enum column_type type, size_t width)
{
    return type == COLUMN_TEXT ? 1 : width;
}

#define COPY_FIELDS(width)                                                                                   \
    for (size_t i = 0; i < count; i++)                                                                       \
    memcpy((char *)to + i * to_stride, (const char *)from + i * from_stride, width)

void hdf_copy_fields(void *to, size_t to_stride, const void *from, size_t from_stride, size_t count,
                     size_t width)
{
    /* With a constant size, memcpy is one instruction. */
    if (width == 8)
        COPY_FIELDS(8);
    else if (width == 4)
        COPY_FIELDS(4);
    else
        COPY_FIELDS(1);
}

/* Closes the type. */
static int write_attribute(hid_t object, const char *name, hid_t type, const void *value)
{
    hid_t space = H5Screate(H5S_SCALAR);
    hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    int status = H5Awrite(attribute, type, value) < 0 ? -1 : 0;
    H5Aclose(attribute);
    H5Sclose(space);
    H5Tclose(type);
    return status;
}

int hdf_write_text_attribute(hid_t object, const char *name, const char *text)
{
    return write_attribute(object, name, hdf_type(COLUMN_TEXT, strlen(text)), text);
}

int hdf_write_number_attribute(hid_t object, const char *name, uint32_t number)
{
    return write_attribute(object, name, hdf_type(COLUMN_U32, sizeof number), &number);
}

/* Closes the type. */
static int read_attribute(hid_t object, const char *name, hid_t type, void *value)
{
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    int status = H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0 ? 0 : -1;
    H5Sclose(space);
    H5Aclose(attribute);
    H5Tclose(type);
    return status;
}

int hdf_read_text_attribute(hid_t object, const char *name, char *text, size_t size)
{
    text[size - 1] = '\0';
    return read_attribute(object, name, hdf_type(COLUMN_TEXT, size - 1), text);
}

int hdf_read_number_attribute(hid_t object, const char *name, uint32_t *number)
{
    return read_attribute(object, name, hdf_type(COLUMN_U32, sizeof *number), number);
}
