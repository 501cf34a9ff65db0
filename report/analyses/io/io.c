#include "report/analysis.h"

const struct analysis_report io_report = {.title = "I/O", .analysis = ANALYSIS_IO};
