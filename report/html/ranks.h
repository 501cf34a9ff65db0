/* The page's tables over ranks. Where there are too many to draw, neighbours are joined into bands, which
 * keep their members' least and greatest amounts so that no outlier is averaged away. */
#pragma once

#include "report/html/bands.h"

/* As many as ranks_attach can describe in `bytes`. */
struct bands bands_within(const struct scope *scope, size_t bytes);

/* Adds to the record the bands, what they did over time, and the ranks at both extremes. */
int ranks_attach(const struct summary *summary, const struct bands *bands, struct table *record);
