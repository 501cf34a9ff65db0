/* The parts of the I/O analysis's report. */
#pragma once

#include "report/analyses/io/books.h"
#include "report/analysis.h"

extern const struct view io_view, io_sites_view;

finder find_tiny_writes, find_tiny_reads, find_metadata_storm, find_slow_io;

/* The name of each cost's finding. */
extern const char *const io_cost_findings[COST_COUNT];

/* The time at stake in those of the findings that were made so far. */
double io_stake(const struct summary *summary);

/* "WHAT: 1.2 s in 4 ranks of app", of the I/O time. */
int io_title(struct table *table, struct scope *scope, const char *what);
