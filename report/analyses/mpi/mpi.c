#include "report/analysis.h"

const struct analysis_report mpi_report = {.title = "MPI", .analysis = ANALYSIS_MPI};
