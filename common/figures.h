/* The figures of a step that a site's own findings may test; docs/reports.md defines them. They are listed
 * here so that the policy can refuse a wrong name without linking the reports. */
#pragma once

/* X(name, unit). Shares and efficiencies run from 0 to 1. */
#define FIGURES(X)                                                                                           \
    X(elapsed, SECONDS)                                                                                      \
    X(cpu_time, SECONDS)                                                                                     \
    X(ranks, COUNT)                                                                                          \
    X(nodes, COUNT)                                                                                          \
    X(max_rss, BYTES)                                                                                        \
    X(compute_share, SHARE)                                                                                  \
    X(mpi_share, SHARE)                                                                                      \
    X(io_share, SHARE)                                                                                       \
    X(openmp_share, SHARE)                                                                                   \
    X(idle_share, SHARE)                                                                                     \
    X(unsampled_share, SHARE)                                                                                \
    X(kernel_share, SHARE)                                                                                   \
    X(memory_share, SHARE)                                                                                   \
    X(load_balance, SHARE)                                                                                   \
    X(communication_efficiency, SHARE)                                                                       \
    X(thread_efficiency, SHARE)                                                                              \
    X(parallel_efficiency, SHARE)                                                                            \
    X(efficiency, SHARE)                                                                                     \
    X(wasted_core_hours, NUMBER)
