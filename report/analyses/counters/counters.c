#include "report/analysis.h"

const struct analysis_report counters_report = {.title = "Counters", .analysis = ANALYSIS_COUNTERS};
