#pragma once

#include <stdint.h>

#include "report/pool.h"

/* The indices of `weights`, largest first and NAN last. Ties keep their order. */
uint32_t *order_by_weight(struct pool *pool, const double *weights, size_t count);

/* The index of the first of the largest. count is not 0. */
size_t heaviest(const double *weights, size_t count);

/* Of those that are not NAN; NAN when there are none. */
double median(const double *values, size_t count);
