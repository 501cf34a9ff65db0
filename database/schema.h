/* The file's tables and columns, and where each lies in the model. Reading, writing and checking
 * are all driven from here, so a new column is one line in schema.c. */
#pragma once

#include "database/intern.h"
#include "database/tally.h"

enum table_id {
    /* These are held in struct profile. */
    TABLE_JOB,
    TABLE_NODES,
    TABLE_NOTES,
    TABLE_STEPS,
    TABLE_RANKS,
    TABLE_LOST,
    TABLE_METRICS,
    TABLE_QUANTITIES,
    TABLE_SUBJECTS,
    TABLE_MODULES,
    TABLE_FUNCTIONS,
    TABLE_SITES,
    TABLE_LOCATIONS,
    TABLE_CONTEXTS,
    TABLE_POINTS,
    TABLE_SOURCES,
    MODEL_TABLE_COUNT,
    /* The details, in the order of enum profile_detail. */
    TABLE_DETAILS = MODEL_TABLE_COUNT,
    /* The ready-made statistics, in the order of enum ready_kind. */
    TABLE_READY = TABLE_DETAILS + DETAIL_COUNT,
};

enum ready_kind { READY_CONTEXTS, READY_FUNCTIONS, READY_POINTS, READY_COUNT };
#define TABLE_COUNT (TABLE_READY + READY_COUNT)
#define READY_GROUP "statistics"

/* The rows of one step and metric lie together. Points have only their exclusive sum. */
struct ready_row {
    uint32_t step, metric, place;
    struct tally tally;
};

enum column_type { COLUMN_U32, COLUMN_U64, COLUMN_DOUBLE, COLUMN_BOOL, COLUMN_TEXT, COLUMN_ROW };

struct column {
    const char *name;
    size_t offset;
    const char *unit; /* or nullptr */
    enum column_type type;
    enum table_id target; /* of a COLUMN_ROW; in its own table, it is an earlier row */
    uint32_t limit;       /* if not 0, a COLUMN_U32 is below it */
    bool optional;        /* a COLUMN_ROW may be PROFILE_NONE, and a COLUMN_DOUBLE NAN */
    bool added;           /* a number that the first files lack, in which it counts as 0 */
};

struct table {
    const char *name;
    size_t row_size, column_count;
    const struct column *columns;
    size_t rows_offset, count_offset; /* in struct profile or struct profile_details */
    bool added;                       /* the first files lack it, and there it counts as empty */
};

extern const struct table schema[TABLE_COUNT];

/* The rows of a table that `holder`, a struct profile or struct profile_details, points to. */
void *schema_rows(enum table_id id, const void *holder, size_t *count);
void schema_set_rows(enum table_id id, void *holder, void *rows, size_t count);

/* Frees the tables of a profile, but not its texts. */
void schema_free_rows(struct profile *profile);

/* The field of a COLUMN_TEXT. */
const char **schema_text(const struct column *column, const void *row);

/* Replaces each text in a row by the pool's copy. */
void schema_keep_texts(enum table_id id, void *row, struct text_pool *pool);

/* A total order on rows, column by column. */
int schema_compare(enum table_id id, const void *a, const void *b);
void schema_sort(enum table_id id, void *rows, size_t count);

/* Overwrites each field of `row` for which `later` is not 0 or "". */
void schema_update(enum table_id id, void *row, const void *later);

/* In the model, not in the file. */
size_t schema_field_size(const struct column *column);
