/* Tables as compact JSON that is safe inside a script element. */
#pragma once

#include "report/table.h"

#define PAYLOAD_TEXT_MAX 2000

/* An object with a member for the record and for each of its parts. A table is an object of columns; a
 * column of numbers is an array, and one of text is {"texts": [...], "rows": [index...]}. Text is cut after
 * `text_bytes`, at most PAYLOAD_TEXT_MAX. */
void payload_write(const struct table *record, size_t text_bytes, FILE *out);
