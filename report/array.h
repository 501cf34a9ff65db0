/* A job array's elements side by side. */
#pragma once

#include "report/report.h"
#include "report/table.h"

/* Outliers come first. `progress` may be nullptr. */
struct table *array_table(struct pool *pool, const struct report_array *array, bool redacted,
                          void (*progress)(size_t done, size_t total));
