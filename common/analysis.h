/* What a profile can ask to be measured. The database stores these bits. */
#pragma once

enum analysis {
    ANALYSIS_HOTSPOTS = 1 << 0,
    ANALYSIS_SUMMARY = 1 << 1,
    ANALYSIS_WALLCLOCK = 1 << 2,
    ANALYSIS_COUNTERS = 1 << 3,
    ANALYSIS_EVENTS = 1 << 4,
    ANALYSIS_MPI = 1 << 5,
    ANALYSIS_IO = 1 << 6,
    ANALYSIS_MEMORY = 1 << 7,
    ANALYSIS_OPENMP = 1 << 8,
    ANALYSIS_SYSTEM = 1 << 9,
};

/* X(name, bit) for those that have a library of their own, in the order of preloading: a function that two of
 * them wrap goes through the earlier one first. */
#define PROBED_ANALYSES(X)                                                                                   \
    X(memory, ANALYSIS_MEMORY)                                                                               \
    X(mpi, ANALYSIS_MPI)                                                                                     \
    X(openmp, ANALYSIS_OPENMP)                                                                               \
    X(io, ANALYSIS_IO)                                                                                       \
    X(wallclock, ANALYSIS_WALLCLOCK)                                                                         \
    X(counters, ANALYSIS_COUNTERS)                                                                           \
    X(events, ANALYSIS_EVENTS)
#define PROBES_MAX 7
