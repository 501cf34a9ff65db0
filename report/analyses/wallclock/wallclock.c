#include "report/analysis.h"

const struct analysis_report wallclock_report = {.title = "Waiting", .analysis = ANALYSIS_WALLCLOCK};
