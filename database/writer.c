#include "database/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "database/memory.h"
#include "database/ready.h"

#define ACL_ATTRIBUTE "system.posix_acl_access"

struct writer {
    char *path, *temporary;
    int fd;
    struct sink sink;
    struct table_writer *details[DETAIL_COUNT];
    uint64_t row_counts[DETAIL_COUNT];
    struct ready *ready;
};

static int failure(const struct writer *writer, struct error *error)
{
    errno = writer->sink.failure;
    return error_errno(error, "cannot write %s", writer->path);
}

static void create_file(struct writer *writer)
{
    struct sink *sink = &writer->sink;
    hid_t access = hdf_file_access(), creation = sink_properties(H5P_FILE_CREATE);
    H5Pset_link_phase_change(creation, TABLE_COUNT, TABLE_COUNT);
    errno = 0;
    sink->file = H5Fcreate(writer->temporary, H5F_ACC_TRUNC, creation, access);
    sink_check(sink, sink->file);
    H5Pclose(creation);
    H5Pclose(access);
    sink_check(sink, hdf_write_text_attribute(sink->file, "format", FORMAT_NAME));
    sink_check(sink, hdf_write_number_attribute(sink->file, "format_version", PROFILE_FORMAT_VERSION));
    sink_check(sink, hdf_write_text_attribute(sink->file, "written_by", PACKAGE_STRING));
    for (int detail = 0; detail < DETAIL_COUNT; detail++)
        writer->details[detail] = table_writer_open(sink, TABLE_DETAILS + detail);
}

struct writer *writer_begin(const char *path, struct error *error)
{
    struct writer *writer = NEW(struct writer, 1);
    const char *name = basename(path);
    writer->path = memory_format("%s", path);
    writer->temporary = memory_format("%.*s.%.200s.XXXXXX", (int)(name - path), path, name);
    writer->fd = mkostemp(writer->temporary, O_CLOEXEC);
    sink_check(&writer->sink, writer->fd);
    if (writer->fd >= 0)
        create_file(writer);
    if (writer->sink.failure) {
        failure(writer, error);
        writer_abandon(writer);
        return nullptr;
    }
    return writer;
}

void writer_add_statistics(struct writer *writer, const struct profile *profile)
{
    writer->ready = ready_begin(&writer->sink, profile);
}

int writer_add_rank(struct writer *writer, struct profile_rank *rank, const struct profile_details *details,
                    struct error *error)
{
    for (int detail = 0; detail < DETAIL_COUNT; detail++) {
        size_t count;
        const void *rows = schema_rows(TABLE_DETAILS + detail, details, &count);
        table_writer_append(writer->details[detail], rows, count);
        rank->rows[detail].first = writer->row_counts[detail];
        rank->rows[detail].count = count;
        writer->row_counts[detail] += count;
    }
    if (writer->ready)
        ready_add_rank(writer->ready, rank, details);
    return writer->sink.failure ? failure(writer, error) : 0;
}

const double *writer_point_shares(const struct writer *writer)
{
    return ready_point_shares(writer->ready);
}

static void close_file(struct writer *writer)
{
    ready_end(writer->ready);
    for (int detail = 0; detail < DETAIL_COUNT; detail++)
        table_writer_close(writer->details[detail]);
    sink_close(&writer->sink);
}

/* The group's bits mean something else under another group or without the access list, so the file
 * stays private unless it gets both. */
static void take_over_permissions(const struct writer *writer)
{
    struct stat old;
    char list[4096];
    if (stat(writer->path, &old) < 0 ||
        fchown(writer->fd, geteuid() == 0 ? old.st_uid : (uid_t)-1, old.st_gid) < 0)
        return;
    ssize_t size = getxattr(writer->path, ACL_ATTRIBUTE, list, sizeof list);
    if (size > 0)
        fsetxattr(writer->fd, ACL_ATTRIBUTE, list, size, 0);
    else if (errno == ENODATA || errno == ENOTSUP)
        fchmod(writer->fd, old.st_mode & 0666);
}

static void release(struct writer *writer)
{
    if (writer->fd >= 0) {
        if (writer->sink.failure)
            unlink(writer->temporary);
        close(writer->fd);
    }
    free(writer->temporary);
    free(writer->path);
    free(writer);
}

int writer_commit(struct writer *writer, const struct profile *profile, struct error *error)
{
    struct sink *sink = &writer->sink;
    for (enum table_id id = 0; id < MODEL_TABLE_COUNT && !sink->failure; id++) {
        size_t count;
        const void *rows = schema_rows(id, profile, &count);
        table_write_whole(sink, id, rows, count);
    }
    close_file(writer);
    take_over_permissions(writer);
    if (!sink->failure)
        sink_check(sink, fsync(writer->fd));
    if (!sink->failure)
        sink_check(sink, rename(writer->temporary, writer->path));
    int status = sink->failure ? failure(writer, error) : 0;
    release(writer);
    return status;
}

void writer_abandon(struct writer *writer)
{
    if (!writer)
        return;
    writer->sink.failure = ECANCELED;
    close_file(writer);
    release(writer);
}
