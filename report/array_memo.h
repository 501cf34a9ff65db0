/* Rows of an array's report, kept in a hidden file in its folder, since opening a profile takes milliseconds
 * and the report is renewed many times. A row is good while its profile has the same size and time. A memo
 * that is missing or damaged only costs time. */
#pragma once

#include "report/report.h"
#include "report/table.h"

#define ARRAY_MEMO_NAME ".elements"

struct memo {
    const char *path;
    struct json_t *rows; /* by stamp */
};

/* There must be an element. */
struct memo memo_open(struct pool *pool, const struct report_array *array);
void memo_close(struct memo *memo);

/* Tells this element's profile, as it is now, from any other. nullptr if it cannot be seen. */
const char *memo_stamp(struct pool *pool, const struct report_element *element);

/* Adds the row to the table, if the memo has it. */
bool memo_recall(const struct memo *memo, const char *stamp, struct table *table);

/* Replaces the file by the table's rows, except those whose stamp is nullptr. */
int memo_save(const struct memo *memo, const struct table *table, const char *const *stamps,
              struct error *error);
