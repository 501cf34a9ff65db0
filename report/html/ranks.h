/* The page's tables over ranks. Where there are too many to draw, neighbours are joined into bands, which
 * keep their members' least and greatest amounts so that no outlier is averaged away. */
#pragma once

#include "report/summary/summary.h"

/* Adds tables of about `bytes` at most to the record: the bands, what they did over time, the ranks at both
 * extremes, and the spread of as many of `functions` as fit. */
int ranks_attach(const struct summary *summary, const uint32_t *functions, size_t count, size_t bytes,
                 struct table *record);
