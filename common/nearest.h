/* Finds the valid name that a mistyped one most likely meant:
 *
 *     struct nearest nearest = {.typed = "hotspot"};
 *     for (each valid name) nearest_consider(&nearest, name);
 */
#pragma once

#include <stddef.h>

struct nearest {
    const char *typed;
    const char *name; /* the best so far, or nullptr while none is close */
    size_t distance;
};

/* Ignores letter case. Of equally close names the first wins. */
void nearest_consider(struct nearest *nearest, const char *name);
