/* Writes a profile for other tools. A format is one file here and one row in export.c. */
#pragma once

#include "report/scope.h"

struct exporter {
    const char *name;
    bool is_binary;
    /* The caller checks the stream. */
    int (*write)(struct scope *scope, FILE *out);
};

extern const struct exporter folded_exporter, pprof_exporter, callgrind_exporter;

const struct exporter *exporter_find(const char *name, struct error *error);

/* ---- For the formats themselves ---- */

/* Other tools count in whole numbers of 63 bits. */
struct export_unit {
    const char *name; /* "nanoseconds", "microseconds", "bytes" or "count" */
    double per_scaled;
};

/* The metric's own unit, unless the total would overflow in it. */
struct export_unit export_unit_of(const struct scope *scope);

static inline uint64_t export_amount(struct export_unit unit, double scaled)
{
    return (uint64_t)(scaled * unit.per_scaled + 0.5);
}
