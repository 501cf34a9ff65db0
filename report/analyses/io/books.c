#include "report/analyses/io/books.h"

#include "common/io_ledgers.h"
#include "report/keys.h"

const struct column io_amount_columns[] = {
    {"bytes_read", UNIT_BYTES},     {"bytes_written", UNIT_BYTES},   {"calls", UNIT_COUNT},
    {"time", UNIT_SECONDS},         {"tiny_reads", UNIT_COUNT},      {"tiny_writes", UNIT_COUNT},
    {"metadata_calls", UNIT_COUNT}, {"metadata_time", UNIT_SECONDS}, {}};
const char *const io_cost_metrics[] = {"io_time", "io_tiny_read_time", "io_tiny_write_time",
                                       "io_metadata_time"};

struct meaning {
    enum { FOREIGN, OF_FILE, OF_GROUP, OF_PLACE } ledger;
    int column;
    double scale;
};

struct reading {
    struct scope *scope;
    struct io_books *books;
    struct meaning *meanings; /* of each quantity */
    struct keys entries, paths, patterns, places;
    uint32_t *file_of_entry;
    size_t entry_count;
    size_t *last_rank; /* of each file: its place in scope.ranks, plus one */
    size_t last_rank_count;
    const char **place_patterns;
    size_t place_pattern_count;
};

static struct meaning meaning_of(const struct profile_quantity *quantity)
{
    double scale = unit_named(quantity->unit) == UNIT_SECONDS ? to_seconds(1) : 1;
    bool of_file = !strcmp(quantity->ledger, IO_FILES), of_group = !strcmp(quantity->ledger, IO_GROUPS);
    for (int i = 0; (of_file || of_group) && i < IO_AMOUNT_COUNT; i++)
        if (!strcmp(quantity->name, io_amount_columns[i].name))
            return (struct meaning){of_file ? OF_FILE : OF_GROUP, i, scale};
    for (int i = 0; !strcmp(quantity->ledger, IO_PLACES) && i < COST_COUNT; i++)
        if (!strcmp(quantity->name, io_cost_metrics[i] + strlen("io_")))
            return (struct meaning){OF_PLACE, i, scale};
    return (struct meaning){FOREIGN, 0, 0};
}

static const char *with_number(struct pool *pool, const char *name, uint64_t number)
{
    char *path = pool_printf(pool, "%s", name);
    uint64_t rest = number;
    for (size_t i = strlen(path); i-- > 0;) {
        if (path[i] != IO_DIGIT) {
            rest = number;
            continue;
        }
        path[i] = (char)('0' + rest % 10);
        rest /= 10;
    }
    return path;
}

static uint32_t file_of(struct reading *reading, const struct profile_entry *entry, bool is_group)
{
    struct pool *pool = reading->scope->pool;
    struct io_books *books = reading->books;
    uint32_t known =
        keys_number(&reading->entries,
                    (struct key){.numbers = {entry->subject, is_group, entry->number, entry->number >> 32}});
    if (known < reading->entry_count)
        return reading->file_of_entry[known];
    const char *path = reading->scope->profile->subjects[entry->subject].name;
    if (entry->number)
        path = with_number(pool, path, entry->number - 1);
    uint32_t file = keys_number(&reading->paths, (struct key){path, {is_group}});
    if (file == books->file_count) {
        *POOL_APPEND(pool, books->files, books->file_count) =
            (struct io_file){.path = path, .is_group = is_group};
        *POOL_APPEND(pool, reading->last_rank, reading->last_rank_count) = 0;
    }
    return *POOL_APPEND(pool, reading->file_of_entry, reading->entry_count) = file;
}

static struct io_place *place_of(struct reading *reading, const struct profile_entry *entry)
{
    struct pool *pool = reading->scope->pool;
    struct io_books *books = reading->books;
    uint32_t place = keys_number(
        &reading->places, (struct key){.numbers = {entry->subject, entry->number, entry->number >> 32}});
    if (place == books->place_count) {
        *POOL_APPEND(pool, books->places, books->place_count) = (struct io_place){.hash = entry->number};
        *POOL_APPEND(pool, reading->place_patterns, reading->place_pattern_count) =
            reading->scope->profile->subjects[entry->subject].name;
    }
    return &books->places[place];
}

static void note_busiest(struct reading *reading, uint32_t rank, const struct profile_entry *entries,
                         size_t count)
{
    size_t thread_count = 1;
    for (size_t i = 0; i < count; i++)
        if (entries[i].thread >= thread_count)
            thread_count = (size_t)entries[i].thread + 1;
    struct pool *pool = pool_create();
    double *times = POOL_NEW(pool, double, thread_count *COST_COUNT);
    for (const struct profile_entry *entry = entries; entry < entries + count; entry++) {
        const struct meaning *meaning = &reading->meanings[entry->quantity];
        if (meaning->ledger != OF_PLACE)
            continue;
        double time = times[entry->thread * COST_COUNT + meaning->column] +=
            (double)entry->amount * meaning->scale;
        typeof(*reading->books->busiest) *busiest = &reading->books->busiest[meaning->column];
        if (time > busiest->time)
            *busiest = (typeof(*busiest)){time, rank};
    }
    pool_free(pool);
}

static void add_rank(void *argument, size_t index, const struct profile_details *details)
{
    struct reading *reading = argument;
    for (const struct profile_entry *entry = details->entries;
         entry < details->entries + details->entry_count; entry++) {
        const struct meaning *meaning = &reading->meanings[entry->quantity];
        double amount = (double)entry->amount * meaning->scale;
        if (meaning->ledger == OF_PLACE && scope_has_thread(reading->scope, entry->thread))
            place_of(reading, entry)->times[meaning->column] += amount;
        if (meaning->ledger != OF_FILE && meaning->ledger != OF_GROUP)
            continue;
        uint32_t number = file_of(reading, entry, meaning->ledger == OF_GROUP);
        struct io_file *file = &reading->books->files[number];
        file->amounts[meaning->column] += amount;
        file->rank_count += reading->last_rank[number] != index + 1;
        reading->last_rank[number] = index + 1;
    }
    note_busiest(reading, reading->scope->ranks[index]->rank, details->entries, details->entry_count);
}

static size_t number_length(const char *text)
{
    return strspn(text,
                  (const char[]){'0', '1', '2', '3', '4', '5', '6', '7', '8', '9', '*', IO_DIGIT, '\0'});
}

/* Of two paths with one pattern. The result is no longer than `kept`, which it replaces. */
static void keep_common(char *kept, const char *other)
{
    char *to = kept;
    for (const char *from = kept; *from;) {
        size_t length = number_length(from) ?: 1, other_length = number_length(other) ?: 1;
        bool is_same = length == other_length && !memcmp(from, other, length);
        to = (char *)memmove(to, is_same ? from : "*", is_same ? length : 1) + (is_same ? length : 1);
        from += length;
        other += other_length;
    }
    *to = '\0';
}

static void gather_families(struct reading *reading)
{
    struct pool *pool = reading->scope->pool;
    struct io_books *books = reading->books;
    for (struct io_file *file = books->files; file < books->files + books->file_count; file++) {
        char *pattern = pool_printf(pool, "%s", file->path);
        io_pattern(pattern, pattern);
        file->family = keys_number(&reading->patterns, (struct key){.text = pattern});
        if (file->family == books->family_count)
            *POOL_APPEND(pool, books->families, books->family_count) =
                (struct io_family){.path = pool_printf(pool, "%s", file->path)};
        struct io_family *family = &books->families[file->family];
        keep_common((char *)family->path, file->path);
        family->file_count += !file->is_group;
        family->has_group |= file->is_group;
        for (size_t i = 0; i < IO_AMOUNT_COUNT; i++) {
            family->amounts[i] += file->amounts[i];
            books->totals[i] += file->amounts[i];
        }
    }
    for (size_t i = 0; i < books->place_count; i++) {
        uint32_t family = keys_number(&reading->patterns, (struct key){.text = reading->place_patterns[i]});
        books->places[i].family = family < books->family_count ? family : PROFILE_NONE;
    }
}

const struct io_books *io_books_read(struct scope *scope)
{
    const struct profile *profile = scope->profile;
    struct keys none = {.pool = scope->pool};
    struct reading reading = {.scope = scope,
                              .books = POOL_NEW(scope->pool, struct io_books, 1),
                              .meanings = POOL_NEW(scope->pool, struct meaning, profile->quantity_count),
                              .entries = none,
                              .paths = none,
                              .patterns = none,
                              .places = none};
    for (size_t i = 0; i < profile->quantity_count; i++)
        reading.meanings[i] = meaning_of(&profile->quantities[i]);
    if (scope_each_rank(scope, READ_ENTRIES, add_rank, &reading) < 0)
        return nullptr;
    gather_families(&reading);
    return reading.books;
}

int io_metric(struct scope *scope, const char *name, struct scope **found)
{
    uint32_t metric = metric_named(scope->profile, name);
    *found = metric == PROFILE_NONE ? nullptr : scope_in_metric(scope, metric);
    return metric != PROFILE_NONE && !*found ? -1 : 0;
}

const char *io_say_path(struct pool *pool, const char *path, size_t width)
{
    static const char gap[] = "...";
    const char *clean = text_clean(pool, path);
    if (text_width(clean) <= width)
        return clean;
    for (const char *rest = strchr(clean + 1, '/'); rest && rest[1]; rest = strchr(rest + 1, '/'))
        if (text_width(rest) + strlen(gap) <= width)
            return pool_printf(pool, "%s%s", gap, rest);
    return text_cut(pool, text_basename(clean), width);
}
