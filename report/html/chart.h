/* A view's chart, reduced to what a page can draw. */
#pragma once

#include "report/table.h"

/* Adds about `bytes` at most to the record, and keeps nothing of the view's: "chart"; "series", with a row
 * for x, y and each value; and "points", with the same as columns "0", "1"... A matrix's points are squares
 * of ranks. */
void chart_attach(const struct table *view, size_t bytes, struct table *record);
