#include "report/analysis.h"

const struct analysis_report regions_report = {.title = "Regions"};
