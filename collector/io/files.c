#include "collector/io/files.h"

#include <stdlib.h>

#include "collector/io/heavy.h"
#include "common/hash.h"
#include "common/io_ledgers.h"

/* Files of one pattern, files in one folder, and patterns in one folder. */
#define ALIKE_MAX 256
#define NEIGHBOURS_MAX 1024
#define FOLDER_PATTERNS_MAX 16

/* In a step of more ranks, each has less room, and numbers are kept out of the names. */
#define FEW_RANKS 64

#define DIGITS_MAX 18
/* An entry but for its name, with its nodes and its counters. */
#define ENTRY_SIZE 192

#define COLUMNS                                                                                              \
    {{"bytes_read", "bytes"},     {"bytes_written", "bytes"},                                                \
     {"calls", "count"},          {"time", "ns"},                                                            \
     {"tiny_reads", "count"},     {"tiny_writes", "count"},                                                  \
     {"metadata_calls", "count"}, {"metadata_time", "ns"}}
static struct form files = {.description = {IO_FILES, COLUMNS}},
                   groups = {.description = {IO_GROUPS, COLUMNS}};
static struct form counters = {.description = {"io_counters", {{".count", "count"}}}};

/* The share is in 256ths of the raw file, or of 8 MB over the step's crowding if that is less. */
static const struct {
    uint8_t share, crowding_max;
} rooms[ROOM_COUNT] = {
    [ROOM_FILES] = {24, 128}, [ROOM_HEAVY] = {8, 8},    [ROOM_PATTERNS] = {2, 16},
    [ROOM_FOLDERS] = {2, 16}, [ROOM_PARENTS] = {2, 16}, [ROOM_FOLDER_PATTERNS] = {2, 16},
    [ROOM_TREES] = {2, 16},   [ROOM_PLACES] = {12, 64}, [ROOM_HEAVY_PLACES] = {4, 8},
};

static bool hides_names;
static uint64_t *all_others;

void files_begin_process(void)
{
    hides_names = hides_names || getenv(ENV_BY_DEFAULT);
    /* Now, as there may be no room when it is needed. */
    all_others = ledger_entry(&groups, nullptr, "*", 0);
}

uint32_t files_crowding(void)
{
    return excess(arena.header->task.size, 1) / FEW_RANKS + 1;
}

static uint64_t room_size(enum room room)
{
    return MIN(arena.size, (8U << 20) / MIN(files_crowding(), rooms[room].crowding_max)) / 256 *
           rooms[room].share;
}

/* Adds to a counter of the rank's, unless that would take it past `most`. */
static bool take(uint64_t counter, uint64_t amount, uint64_t most)
{
    uint64_t *count = ledger_entry(&counters, nullptr, "", counter);
    return count && LOAD(count) + amount <= most && ADD(count, amount) + amount <= most;
}

static uint64_t count_of(uint64_t counter)
{
    const uint64_t *count = ledger_find(&counters, nullptr, "", counter);
    return count ? LOAD(count) : 0;
}

bool files_take_room(enum room room, size_t length)
{
    return take(room, ENTRY_SIZE + length, room_size(room));
}

/* The length of the folder of what the first `length` letters name. */
static size_t folder_length(const char *text, size_t length)
{
    while (length > 1 && text[--length - 1] != '/') {
    }
    return length;
}

/* Makes "FOLDER/" and a star from the first `length` letters. */
static char *all_in(struct name *name, size_t length)
{
    memcpy(name->spare, name->text, length);
    memcpy(name->spare + length, "*", 2);
    return name->spare;
}

static char *all_under(struct name *name, size_t depth)
{
    size_t length = 0, slashes = 0;
    for (size_t i = 0; name->text[i] && slashes <= depth; i++)
        if (name->text[i] == '/') {
            length = i + 1;
            slashes++;
        }
    return all_in(name, length);
}

static uint64_t hash_pattern(struct name *name, const char *text)
{
    io_pattern(name->spare, text);
    return hash_text(name->spare) | 1;
}

/* Reads the number that starts here, and returns its digits. */
static size_t read_number(const char *text, uint64_t *value)
{
    size_t digits = 0;
    for (*value = 0; io_is_digit(text[digits]); digits++)
        *value = *value * 10 + (uint64_t)(text[digits] - '0');
    return digits;
}

/* When 100,000 ranks write a file each, the database then holds a few names. Puts the entry's name in
 * name->spare and returns its number. The number that is taken out is the rank's, counted from 0 or 1, or
 * else the last. */
static uint64_t take_out_number(struct name *name)
{
    const struct task *task = &arena.header->task;
    memcpy(name->spare, name->text, strlen(name->text) + 1);
    if (files_crowding() == 1 || names_contain(name->text, (char[]){IO_DIGIT, '\0'}))
        return 0;
    uint64_t number = 0, value;
    size_t digits;
    for (const char *at = name->text; *at && number != task->rank + 1; at += digits ?: 1)
        if ((digits = read_number(at, &value)) && digits <= DIGITS_MAX &&
            (number != task->rank + 2 || value == task->rank))
            number = value + 1;
    for (char *at = name->spare; *at; at += digits ?: 1)
        if ((digits = read_number(at, &value)) <= DIGITS_MAX && value + 1 == number)
            memset(at, IO_DIGIT, digits);
    return number;
}

static uint64_t *own_entry(struct name *name, bool may_add)
{
    uint64_t number = take_out_number(name);
    return (may_add ? ledger_entry : ledger_find)(&files, nullptr, name->spare, number);
}

static bool admits(struct name *name, enum files_use use)
{
    size_t length = strlen(name->text);
    unsigned halving = use == FILES_LOOKED_UP;
    uint64_t most = room_size(ROOM_FILES) >> halving;
    if (count_of(ROOM_FILES) + ENTRY_SIZE + length > most)
        return false;
    uint64_t alike = hash_pattern(name, name->text),
             folder = ~hash_text(all_in(name, folder_length(name->text, length)));
    return count_of(alike) < (unsigned)ALIKE_MAX >> halving && take(folder, 1, NEIGHBOURS_MAX >> halving) &&
           take(alike, 1, ALIKE_MAX) && take(ROOM_FILES, ENTRY_SIZE + length, most);
}

static uint64_t *group_named(const char *pattern, enum room room)
{
    return ledger_find(&groups, nullptr, pattern, 0)
               ?: files_take_room(room, strlen(pattern)) ? ledger_entry(&groups, nullptr, pattern, 0)
                                                         : nullptr;
}

static uint64_t *group_by_pattern(struct name *name, size_t folder)
{
    uint64_t counter = hash_text(all_in(name, folder)) + 1;
    size_t length = (size_t)(io_pattern(name->spare + folder, name->text + folder) - name->spare);
    uint64_t *amounts = ledger_find(&groups, nullptr, name->spare, 0);
    if (amounts || !names_contain(name->spare + folder, "*") ||
        count_of(ROOM_PATTERNS) + ENTRY_SIZE + length > room_size(ROOM_PATTERNS))
        return amounts;
    return take(counter, 1, FOLDER_PATTERNS_MAX) ? group_named(name->spare, ROOM_PATTERNS) : nullptr;
}

/* The finest that there is room for. */
static uint64_t *group_of(struct name *name)
{
    size_t folder = folder_length(name->text, strlen(name->text));
    uint64_t *amounts = group_by_pattern(name, folder) ?: group_named(all_in(name, folder), ROOM_FOLDERS)
        ?: group_named(all_in(name, folder_length(name->text, folder)), ROOM_PARENTS);
    if (amounts)
        return amounts;
    io_pattern(name->spare, name->spare);
    return group_named(name->spare, ROOM_FOLDER_PATTERNS) ?: group_named(all_under(name, 2), ROOM_TREES);
}

const char *files_name(const struct file *file)
{
    return (const char *)(file->amounts + FILE_COLUMNS);
}

static struct file file_at(struct name *name, uint64_t *amounts, uint64_t grouped)
{
    static uint64_t discarded[FILE_COLUMNS + 1];
    struct file file = {.amounts = amounts ?: all_others ?: discarded, .grouped = grouped};
    file.pattern = hash_pattern(name, files_name(&file));
    return file;
}

struct file files_find(struct name *name, enum files_use use)
{
    /* The top folder tells the site which file system it was. */
    if (hides_names)
        return file_at(name, group_named(all_under(name, 1), ROOM_TREES), 0);
    uint64_t *amounts = own_entry(name, false), hash = hash_text(name->text) | 1;
    if (!amounts && admits(name, use) && (amounts = own_entry(name, true)))
        heavy_move(hash, amounts);
    return amounts ? file_at(name, amounts, 0) : file_at(name, group_of(name), hash);
}

void files_promote(struct name *name, struct file *file)
{
    uint64_t *amounts = own_entry(name, false);
    if (!amounts && files_take_room(ROOM_HEAVY, strlen(name->text)))
        amounts = own_entry(name, true);
    if (!amounts)
        return;
    heavy_move(file->grouped, amounts);
    *file = file_at(name, amounts, 0);
}
