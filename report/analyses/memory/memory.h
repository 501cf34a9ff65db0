/* The parts of the memory analysis's report. */
#pragma once

#include "report/analysis.h"

extern const struct view memory_view, resident_view;

finder find_memory_leak, find_allocation_churn;

/* "the 4 ranks of solver", for a view's title. */
const char *say_measured_ranks(const struct scope *scope);
