/* What the parts of the MPI analysis's report share. */
#pragma once

#include "report/analysis.h"

/* The collector's metrics. The three causes add up to the waiting. */
enum mpi_metric {
    MPI_CALLS,
    MPI_BYTES,
    MPI_TIME,
    MPI_WAIT,
    MPI_LATE_SENDER,
    MPI_LATE_RECEIVER,
    MPI_COLLECTIVE_WAIT,
    MPI_TINY_MESSAGES,
    MPI_METRIC_COUNT
};

/* The largest message that MPI_TINY_MESSAGES counts. */
#define TINY_BYTES 256

#define MPI_NEEDS "that needs Open MPI or an MPI with MPICH's ABI, as a shared library"

/* A place from which the program calls one MPI function. */
struct mpi_site {
    struct hotspot spot; /* its names and its place */
    uint32_t caller;     /* a function, or PROFILE_NONE */
    double sums[MPI_METRIC_COUNT];
};

struct mpi_sites {
    struct mpi_site *sites;
    size_t count;
    double totals[MPI_METRIC_COUNT];
    uint32_t *site_of; /* for each context, or PROFILE_NONE */
};

/* A row of profile.metrics, or PROFILE_NONE when no call was counted. */
uint32_t mpi_metric_row(const struct profile *profile, enum mpi_metric metric);

/* For a whole step these read no rank's data. `work` is for each context. They fail with -1 or nullptr. */
int mpi_totals(struct scope *scope, double totals[MPI_METRIC_COUNT]);
const struct mpi_sites *mpi_sites_of(struct scope *scope, const struct work *work);

/* The one with the most of a metric. There must be one. */
const struct mpi_site *mpi_heaviest_site(const struct mpi_sites *sites, enum mpi_metric metric);

/* Sets *late to "rank 3 is" or "ranks 0-3 are", if some stand out as the cause of the waiting that is mostly
 * at `site`. */
int mpi_blame(struct scope *scope, const struct mpi_sites *sites, const struct mpi_site *site,
              enum mpi_metric cause, const char **late);

/* The sum of the selected ranks' measured lives. */
double mpi_rank_time(const struct scope *scope);

/* "WHAT of 4 ranks of PROGRAM" */
void mpi_title(struct table *table, const struct scope *scope, const char *what);

extern const struct view mpi_view, mpi_sites_view, mpi_sizes_view, mpi_peers_view;
finder find_late_sender, find_late_receiver, find_collective_wait, find_tiny_messages;
