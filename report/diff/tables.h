/* A comparison's views. People see only the changes that stand out from the noise, unless they give --top. */
#pragma once

#include "report/diff/comparison.h"

/* Both have the largest changes first, whether gains or losses. */
struct table *diff_functions_table(const struct comparison *comparison);
struct table *diff_top_down_table(const struct comparison *comparison);

/* A record of the totals, with both tables as its parts. */
struct table *diff_summary_table(const struct comparison *comparison);

/* Of the wanted functions, the one whose own amount has the largest change that stands out in the direction
 * of `sign`; or PROFILE_NONE. */
uint32_t diff_largest_change(const struct comparison *comparison, int sign, struct change *change);
