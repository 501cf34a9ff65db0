#include "report/analysis.h"

const struct analysis_report memory_report = {.title = "Heap", .analysis = ANALYSIS_MEMORY};
