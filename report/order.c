#include "report/order.h"

#include <math.h>
#include <stdlib.h>

static int compare(const void *left, const void *right, void *argument)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const double *weights = argument;
    double first = fmax(weights[a], -INFINITY), second = fmax(weights[b], -INFINITY);
    if (first != second)
        return first > second ? -1 : 1;
    return (a > b) - (a < b);
}

uint32_t *order_by_weight(struct pool *pool, const double *weights, size_t count)
{
    uint32_t *order = POOL_NEW(pool, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, compare, (void *)weights);
    return order;
}

size_t heaviest(const double *weights, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (weights[i] > weights[best])
            best = i;
    return best;
}

double median(const double *values, size_t count)
{
    struct pool *pool = pool_create();
    const uint32_t *order = order_by_weight(pool, values, count);
    while (count && isnan(values[order[count - 1]]))
        count--;
    double middle = count ? (values[order[(count - 1) / 2]] + values[order[count / 2]]) / 2 : NAN;
    pool_free(pool);
    return middle;
}
