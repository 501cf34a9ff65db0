/* The code in each metric. CPU time is in the step's own element, and every other metric has one of its own.
 */
#pragma once

#include "report/html/bands.h"

/* Writes the record with the code in the scope's metric, pruned to fit `bytes`, which it sets to what that
 * took. Up to `chart_bytes` of it go to the functions' charts over the ranks. */
int metric_write(struct scope *scope, const struct hotspots *hotspots, const struct bands *bands,
                 size_t chart_bytes, struct table *record, size_t *bytes, FILE *out);

/* Likewise for the step's other metrics, which it lists in the record as "metrics". */
int metrics_write_others(struct scope *scope, const struct bands *bands, struct table *record, size_t *bytes,
                         FILE *out);
