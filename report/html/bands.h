/* Runs of neighbouring ranks, all as long as the first but the last, and the tables that have a row for each.
 */
#pragma once

#include <sys/param.h>

#include "report/summary/summary.h"

/* An upper bound on what a band takes in the tables. */
#define BYTES_PER_BAND 2000

struct bands {
    size_t width, count;
    size_t most; /* that there is room for */
    size_t rank_count;
};

static inline size_t band_size(const struct bands *bands, size_t band)
{
    return MIN(bands->width, bands->rank_count - band * bands->width);
}

/* Up to one digit and zeros, so that bands begin at round ranks. */
static inline size_t round_width(size_t width)
{
    return width <= 10 ? width : 10 * round_width(howmany(width, 10));
}

/* "bins", and "heat" with a row for each band and bin: thousandths of the band's cores, by activity. One more
 * band stands for all. */
int heat_attach(const struct summary *summary, const struct bands *bands, struct table *record);

/* "charted", and "spread" with a row for each charted function and band. */
int spread_attach(struct scope *scope, const struct bands *bands, const uint32_t *functions, size_t count,
                  struct table *record);
