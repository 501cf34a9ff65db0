/* A record of tables as an element of the page, pruned until it fits. */
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "report/table.h"

struct element {
    const char *kind, *name;   /* "step", "metric" or "view", and which */
    uint32_t step;             /* that it is of */
    const struct table *fixed; /* a record whose parts are never pruned */

    /* Adds the rest to the record, in proportion to `rows`. */
    void (*attach)(const void *subject, size_t rows, struct table *record);
    const void *subject;
    size_t rows; /* to try first */
};

/* Prunes it to fit `bytes`, which it sets to what it took. */
int element_write(const struct element *element, size_t *bytes, FILE *out, struct error *error);
