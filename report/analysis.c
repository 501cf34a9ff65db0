#include "report/analysis.h"

const struct analysis_report *const analysis_reports[] = {
    &wallclock_report, &mpi_report,    &io_report,      &memory_report, &openmp_report,
    &counters_report,  &events_report, &regions_report, nullptr,
};
