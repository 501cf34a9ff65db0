#include "report/analysis.h"

const struct analysis_report events_report = {.title = "Events", .analysis = ANALYSIS_EVENTS};
