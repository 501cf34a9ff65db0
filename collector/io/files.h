/* Gives each file the ledger entry that its amounts go to: its own while there is room, and then that of a
 * group of files. All of a rank's threads and processes share the entries. */
#pragma once

#include "collector/io/names.h"
#include "collector/ledger.h"

enum file_column {
    FILE_BYTES_READ,
    FILE_BYTES_WRITTEN,
    FILE_CALLS,
    FILE_TIME,
    FILE_TINY_READS,
    FILE_TINY_WRITES,
    FILE_METADATA_CALLS,
    FILE_METADATA_TIME,
    FILE_COLUMNS
};

struct file {
    uint64_t *amounts; /* never nullptr */
    uint64_t pattern;  /* the hash of the pattern of that entry's name */
    uint64_t grouped;  /* the hash of its own name if the entry is a group's, and otherwise 0 */
};

void files_begin_process(void);

/* Names that are only looked up, as on a search path, must not crowd out the files that are used. */
enum files_use { FILES_OPENED, FILES_LOOKED_UP };

struct file files_find(struct name *name, enum files_use use);

/* Gives a grouped file an entry of its own, and moves there what it has added to the group. */
void files_promote(struct name *name, struct file *file);

/* Of its entry. */
const char *files_name(const struct file *file);

/* 1 in a step of few ranks. Each rank of a larger one keeps that many times less, so that the database stays
 * small. */
uint32_t files_crowding(void);

/* Each kind of entry has its own share of the raw file, so that the coarser ones are left when the finer are
 * used up. */
enum room {
    ROOM_FILES,
    ROOM_HEAVY,
    ROOM_PATTERNS,
    ROOM_FOLDERS,
    ROOM_PARENTS,
    ROOM_FOLDER_PATTERNS,
    ROOM_TREES,
    ROOM_PLACES,
    ROOM_HEAVY_PLACES,
    ROOM_COUNT
};

/* For one more entry, with a name of that length. */
bool files_take_room(enum room room, size_t length);

static inline void files_add(uint64_t *amounts, const uint64_t change[FILE_COLUMNS])
{
#pragma GCC unroll 8
    for (size_t i = 0; i < FILE_COLUMNS; i++)
        if (change[i])
            ADD(&amounts[i], change[i]);
}
