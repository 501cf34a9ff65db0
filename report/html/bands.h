/* Runs of neighbouring ranks, all as long as the first but the last, and the tables that have a row for each.
 */
#pragma once

#include <sys/param.h>

#include "report/summary/summary.h"

struct bands {
    size_t width, count;
    size_t rank_count;
};

static inline size_t band_size(const struct bands *bands, size_t band)
{
    return MIN(bands->width, bands->rank_count - band * bands->width);
}

/* "bins", and "heat" with a row for each band and bin: thousandths of the band's cores, by activity. One more
 * band stands for all. */
int heat_attach(const struct summary *summary, const struct bands *bands, struct table *record);

/* "charted", and "spread" with a row for each charted function and band. */
int spread_attach(struct scope *scope, const struct bands *bands, const uint32_t *functions, size_t count,
                  struct table *record);
