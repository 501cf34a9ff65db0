#include "report/analysis.h"

const struct analysis_report openmp_report = {.title = "OpenMP", .analysis = ANALYSIS_OPENMP};
