/* Tables as compact JSON that is safe inside a script element. */
#pragma once

#include "report/table.h"

/* An object with a member for the record and for each of its parts. A table is an object of columns; a
 * column of numbers is an array, and one of text is {"texts": [...], "rows": [index...]}. */
void payload_write(const struct table *record, FILE *out);
