/* The io view: a row for each file. */
#include <math.h>

#include "common/util.h"
#include "report/analyses/io/io.h"

#define SCREENFUL 20
/* A screenful shows a family of more files as one row, but for those that have this share of its time or of
 * its bytes. */
#define FAMILY_SHOWN 8
#define STANDS_OUT 0.25

static double bytes_of(const double *amounts)
{
    return amounts[IO_BYTES_READ] + amounts[IO_BYTES_WRITTEN];
}

static void put_row(struct table *table, const char *path, const double *amounts, double files, double ranks)
{
    table_text(table, path);
    for (size_t i = 0; i < IO_AMOUNT_COUNT; i++)
        table_number(table, amounts[i]);
    table_number(table, files);
    table_number(table, ranks);
}

static bool is_folded(const struct io_file *file, const struct io_family *family)
{
    return family->file_count > FAMILY_SHOWN &&
           (file->is_group || (file->amounts[IO_TIME] <= STANDS_OUT * family->amounts[IO_TIME] &&
                               bytes_of(file->amounts) <= STANDS_OUT * bytes_of(family->amounts)));
}

/* Returns whether any row stands for several files. */
static bool put_rows(struct table *table, const struct io_books *books, bool may_fold)
{
    struct io_family *folded = POOL_NEW(table->pool, struct io_family, books->family_count);
    bool has_patterns = false;
    for (const struct io_file *file = books->files; file < books->files + books->file_count; file++) {
        has_patterns |= file->is_group;
        if (!may_fold || !is_folded(file, &books->families[file->family])) {
            put_row(table, file->path, file->amounts, file->is_group ? NAN : 1, file->rank_count);
            continue;
        }
        struct io_family *rest = &folded[file->family];
        rest->path = books->families[file->family].path;
        rest->file_count++;
        rest->has_group |= file->is_group;
        for (size_t i = 0; i < IO_AMOUNT_COUNT; i++)
            rest->amounts[i] += file->amounts[i];
    }
    for (const struct io_family *rest = folded; rest < folded + books->family_count; rest++)
        if (rest->path) {
            put_row(table, rest->path, rest->amounts, rest->has_group ? NAN : (double)rest->file_count, NAN);
            has_patterns = true;
        }
    return has_patterns;
}

/* By their share of the time or of the bytes, so that a large file shows even if it was quick. */
static void keep_heaviest(struct table *table, const struct io_books *books, size_t top)
{
    double *weights = POOL_NEW(table->pool, double, table_rows(table));
    for (size_t row = 0; row < table_rows(table); row++) {
        double bytes =
            table_number_at(table, row, "bytes_read") + table_number_at(table, row, "bytes_written");
        weights[row] = fmax(share_of(table_number_at(table, row, "time"), books->totals[IO_TIME]),
                            share_of(bytes, bytes_of(books->totals)));
    }
    table_sort_by(table, weights);
    view_keep_top(table, top);
}

static void lay_out(struct table *table, const struct scope *scope, bool has_patterns)
{
    const struct field fields[] = {{"time", "Time", LOOK_PLAIN, 0},
                                   {"bytes_read", "Read", LOOK_PLAIN, 0},
                                   {"bytes_written", "Written", LOOK_PLAIN, 0},
                                   {"calls", "Calls", LOOK_PLAIN, 0},
                                   {"tiny_reads", "Tiny reads", LOOK_PLAIN, 4},
                                   {"tiny_writes", "Tiny writes", LOOK_PLAIN, 2},
                                   {"metadata_calls", "Metadata", LOOK_PLAIN, 3},
                                   {has_patterns ? "files" : nullptr, "Files", LOOK_PLAIN, 1},
                                   {scope->rank_count > 1 ? "ranks" : nullptr, "Ranks", LOOK_PLAIN, 5},
                                   {"path", "File", LOOK_NAME, 0}};
    struct field *layout = POOL_NEW(table->pool, struct field, ARRAY_SIZE(fields) + 1);
    table->layout = layout;
    for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
        if (fields[i].column)
            *layout++ = fields[i];
}

static struct table *build(struct scope *scope)
{
    const struct io_books *books = io_books_read(scope);
    struct table *table = table_create(scope->pool, "io", nullptr);
    if (!books || io_title(table, scope, "Files") < 0)
        return nullptr;
    table_add_column(table, "path", UNIT_TEXT);
    table_add_columns(table, io_amount_columns);
    table_add_column(table, "files", UNIT_COUNT);
    table_add_column(table, "ranks", UNIT_COUNT);
    bool has_patterns = put_rows(table, books, scope->query.for_people && scope->query.top != SIZE_MAX);
    keep_heaviest(table, books, scope_top(scope, SCREENFUL));
    table_sort(table, "time");
    if (has_patterns)
        table_note(table,
                   "A path with a * stands for the files of that pattern that have no row of their own.");
    lay_out(table, scope, has_patterns);
    return table;
}

const struct view io_view = {"io", 0, build};
