#include "database/reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util.h"
#include "database/additions.h"
#include "database/memory.h"
#include "database/table_reader.h"

/* The step and the metric. */
#define READY_KEY_COLUMNS 2

struct profile_store {
    char *path;
    unsigned loaded;
    struct source source;
    struct table_reader *readers[TABLE_COUNT]; /* of the tables that stay in the file, once used */
    struct {
        void *rows;
        size_t capacity;
    } details[DETAIL_COUNT];
};

static int damaged(const struct profile_store *store, struct error *error)
{
    return error_prefix(error, "%s is damaged", store->path);
}

/* HDF5 says only that it failed, so the commonest causes are looked for first. */
static int examine_file(struct profile_store *store, struct error *error)
{
    static const char signature[] = "\211HDF\r\n\032\n";
    char start[sizeof signature - 1];
    struct stat status;
    int fd = open(store->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return error_errno(error, "cannot open %s", store->path);
    bool is_hdf = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                  read(fd, start, sizeof start) == sizeof start &&
                  memcmp(start, signature, sizeof start) == 0;
    close(fd);
    if (!is_hdf)
        return error_set(error, "%s is not a rankprof profile: it is not an HDF5 file", store->path);
    store->source.file_size = status.st_size;
    return 0;
}

static int open_file(struct profile_store *store, struct error *error)
{
    if (examine_file(store, error) < 0)
        return -1;
    hid_t access = hdf_file_access();
    hid_t file = store->source.file = H5Fopen(store->path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    if (file < 0 || H5Aexists(file, "format") < 0)
        return error_set(error, "%s is damaged: it is cut short or its HDF5 structure is corrupt",
                         store->path);

    char format[sizeof FORMAT_NAME + 1];
    uint32_t version;
    if (hdf_read_text_attribute(file, "format", format, sizeof format) < 0 ||
        strcmp(format, FORMAT_NAME) != 0)
        return error_set(error, "%s is not a rankprof profile: it is another program's HDF5 file",
                         store->path);
    if (hdf_read_number_attribute(file, "format_version", &version) < 0 || version == 0)
        return error_set(error, "%s is damaged: it has no valid format_version", store->path);
    if (version > PROFILE_FORMAT_VERSION)
        return error_set(
            error, "%s has format version %u, which needs a newer rankprof: this one reads up to version %d",
            store->path, version, PROFILE_FORMAT_VERSION);
    return 0;
}

static int load_table(struct profile *profile, enum table_id id, struct error *error)
{
    struct table_reader *reader = table_reader_open(&profile->store->source, id, error);
    if (!reader)
        return -1;
    size_t count = table_reader_count(reader);
    int status;
    if (id == TABLE_JOB ? count != 1 : count > INT32_MAX) {
        status = error_set(error, "/%s has %zu rows", schema[id].name, count);
    } else {
        if (id != TABLE_JOB)
            schema_set_rows(id, profile, memory_new(count, schema[id].row_size), count);
        status = table_read(reader, ALL_COLUMNS, 0, count, schema_rows(id, profile, &count), error);
    }
    table_reader_close(reader);
    return status;
}

struct profile *profile_load(const char *path, unsigned tables, struct error *error)
{
    struct profile *profile = NEW(struct profile, 1);
    struct profile_store *store = profile->store = NEW(struct profile_store, 1);
    store->path = memory_format("%s", path);
    store->loaded = tables;
    int status = open_file(store, error);
    for (enum table_id id = 0; status == 0 && id < MODEL_TABLE_COUNT; id++)
        if (tables & TABLE_BIT(id) && load_table(profile, id, error) < 0)
            status = damaged(store, error);
    if (status == 0 && check_profile(profile, tables, error) < 0)
        status = damaged(store, error);
    if (status < 0) {
        profile_close(profile);
        return nullptr;
    }
    return profile;
}

static struct table_reader *reader_of(struct profile_store *store, enum table_id id, struct error *error)
{
    if (!store->readers[id])
        store->readers[id] = table_reader_open(&store->source, id, error);
    return store->readers[id];
}

/* Returns the reader of the table, which holds all of the rank's rows; or nullptr. */
static struct table_reader *reader_of_run(struct profile_store *store, const struct profile_rank *rank,
                                          enum profile_detail detail, struct error *error)
{
    struct table_reader *reader = reader_of(store, TABLE_DETAILS + detail, error);
    uint64_t first = rank->rows[detail].first, total = reader ? table_reader_count(reader) : 0;
    if (!reader || (first <= total && rank->rows[detail].count <= total - first))
        return reader;
    error_set(error, "rank %u lies beyond the end of /%s", rank->rank, schema[TABLE_DETAILS + detail].name);
    return nullptr;
}

/* So that the counts in profile.ranks can be trusted before any details are read. */
static int check_runs(struct profile *profile, struct error *error)
{
    for (size_t i = 0; i < profile->rank_count; i++)
        for (enum profile_detail detail = 0; detail < DETAIL_COUNT; detail++)
            if (!reader_of_run(profile->store, &profile->ranks[i], detail, error))
                return damaged(profile->store, error);
    return 0;
}

static int compare_storage(const void *a, const void *b, void *ranks)
{
    const struct profile_rank *x = (struct profile_rank *)ranks + *(const uint32_t *)a;
    const struct profile_rank *y = (struct profile_rank *)ranks + *(const uint32_t *)b;
    return COMPARE(x->rows[DETAIL_VALUES].first, y->rows[DETAIL_VALUES].first) ?: COMPARE(x, y);
}

struct profile *profile_open(const char *path, struct error *error)
{
    struct profile *profile = profile_load(path, LOAD_ALL, error);
    if (!profile || check_runs(profile, error) < 0) {
        profile_close(profile);
        return nullptr;
    }
    profile->reading_order = memory_sequence(profile->rank_count);
    qsort_r(profile->reading_order, profile->rank_count, sizeof(uint32_t), compare_storage, profile->ranks);
    return profile;
}

void profile_close(struct profile *profile)
{
    if (!profile)
        return;
    struct profile_store *store = profile->store;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        table_reader_close(store->readers[i]);
    for (size_t i = 0; i < DETAIL_COUNT; i++)
        free(store->details[i].rows);
    if (store->source.file > 0)
        H5Fclose(store->source.file);
    chunk_codec_free(&store->source.codec);
    text_pool_free(&store->source.texts);
    free(store->path);
    free(store);
    schema_free_rows(profile);
    free(profile);
}

static int read_detail(struct profile *profile, const struct profile_rank *rank, enum profile_detail detail,
                       struct profile_details *details, struct error *error)
{
    struct profile_store *store = profile->store;
    enum table_id id = TABLE_DETAILS + detail;
    uint64_t first = rank->rows[detail].first;
    size_t count = rank->rows[detail].count;
    struct table_reader *reader = reader_of_run(store, rank, detail, error);
    if (!reader)
        return -1;
    if (count >= store->details[detail].capacity) {
        store->details[detail].capacity = 2 * count + 1;
        store->details[detail].rows =
            memory_resize(store->details[detail].rows, 2 * count + 1, schema[id].row_size);
    }
    void *rows = store->details[detail].rows;
    schema_set_rows(id, details, rows, count);
    if (table_read(reader, ALL_COLUMNS, first, count, rows, error) < 0)
        return -1;
    return check_rows(profile, store->loaded, id, rows, count, error);
}

int profile_read_details(struct profile *profile, const struct profile_rank *rank, unsigned wanted,
                         struct profile_details *details, struct error *error)
{
    struct profile_details read = {};
    for (enum profile_detail detail = 0; detail < DETAIL_COUNT; detail++)
        if (wanted & 1U << detail && read_detail(profile, rank, detail, &read, error) < 0)
            return damaged(profile->store, error);
    for (size_t i = 0; i < read.value_count; i++)
        if (read.values[i].thread >= rank->rows[DETAIL_THREADS].count || !read.values[i].amount)
            return error_set(error, "%s is damaged: rank %u has an impossible value", profile->store->path,
                             rank->rank);
    *details = read;
    return 0;
}

int profile_read_rank(struct profile *profile, size_t row, unsigned wanted, struct profile_details *details,
                      struct error *error)
{
    return profile_read_details(profile, &profile->ranks[row], wanted, details, error);
}

int profile_check_rewritable(const struct profile *profile, struct error *error)
{
    char *addition = additions_find(profile->store->source.file);
    if (!addition)
        return 0;
    error_set(error,
              "%s holds /%s, which this rankprof does not know and would lose: use the one that wrote it",
              profile->store->path, addition);
    free(addition);
    return -1;
}

bool profile_has_ready(const struct profile *profile)
{
    return H5Lexists(profile->store->source.file, READY_GROUP, H5P_DEFAULT) != 0;
}

static int find_ready_run(struct table_reader *reader, uint32_t step, uint32_t metric, uint64_t *first,
                          size_t *count, struct error *error)
{
    struct ready_row batch[256];
    uint64_t total = table_reader_count(reader);
    *first = *count = 0;
    for (uint64_t at = 0; at < total; at += ARRAY_SIZE(batch)) {
        size_t size = MIN(ARRAY_SIZE(batch), total - at);
        if (table_read(reader, READY_KEY_COLUMNS, at, size, batch, error) < 0)
            return -1;
        for (size_t i = 0; i < size; i++) {
            bool matches = batch[i].step == step && batch[i].metric == metric;
            if (!matches && *count)
                return 0;
            if (matches && (*count)++ == 0)
                *first = at + i;
        }
    }
    return 0;
}

struct ready_row *profile_read_ready(struct profile *profile, enum ready_kind kind, uint32_t step,
                                     uint32_t metric, size_t *count, struct error *error)
{
    enum table_id id = TABLE_READY + kind;
    struct table_reader *reader = reader_of(profile->store, id, error);
    uint64_t first;
    if (reader && find_ready_run(reader, step, metric, &first, count, error) == 0) {
        struct ready_row *rows = NEW(struct ready_row, *count);
        if (table_read(reader, ALL_COLUMNS, first, *count, rows, error) == 0 &&
            check_rows(profile, profile->store->loaded, id, rows, *count, error) == 0)
            return rows;
        free(rows);
    }
    damaged(profile->store, error);
    return nullptr;
}
