/* How a step's ranks used their cores and nodes, and the efficiencies that follow. Times are seconds. */
#pragma once

#include "report/pauses.h"

struct rank_usage {
    double useful;             /* CPU time outside MPI and the OpenMP runtime */
    double outside;            /* how long the rank worked outside MPI; with one thread, the same as useful */
    double busy, several_busy; /* elapsed time with at least one core busy, and with at least two */
    uint32_t cores;            /* that it can be seen to use */
    uint32_t heavy_threads;    /* those with a good part of its busiest thread's CPU time */
    uint32_t heavy_cpus;       /* how many CPUs these may run on between them */
};

struct node_usage {
    const struct profile_node *node;
    size_t *members; /* places in scope.ranks */
    size_t member_count;
    uint32_t cpus;                             /* on which any of them may run; 0 when unknown */
    uint32_t cores;                            /* that they can be seen to use */
    double cpu_time, useful, mpi_time, memory; /* sums; memory is of the ranks' peaks */
};

struct usage {
    struct rank_usage *ranks; /* for each of scope.ranks */
    struct node_usage *nodes; /* those with a selected rank */
    size_t node_count;
    uint64_t start, end;
    struct pauses pauses;
    double elapsed;   /* outside pauses */
    double core_time; /* of the cores in that time, each outside its own rank's pauses */
    double cores, cpu_time, useful, mpi_time, kernel_time, samples, preemptions;
    double mean_outside;
    size_t slowest; /* the place of the rank with the most `outside` */
    bool threaded;  /* some rank uses several cores */
    bool complete;  /* every rank of the step was measured alike and is selected */
};

struct usage *usage_of(struct scope *scope);

/* Whether every rank that the step ran was measured. */
bool step_is_complete(const struct profile_step *step);

bool job_has_gpus(const struct profile *profile);

/* Of a rank or a thread. */
double useful_seconds(uint64_t cpu_time, const uint64_t activity_time[ACTIVITY_COUNT]);

/* The gap between the largest of the members' amounts and their mean that sampling alone could open. */
double usage_noise(const struct usage *usage, double mean, double members);

/* Of all the steps together, from the first one's start to the last one's end. */
struct job_usage {
    uint64_t start, end;
    double elapsed; /* with the silence, and without the time in the queue between attempts */
    double paused;  /* and without this, which pauses took from its main step or from around that */
    double silence; /* from the last sign of life until the job was killed or read, if that was long */
    double cpu_time, useful, max_rss;
    double requested_cores; /* 0 when unknown, or when some of their use would not have been seen */
};

struct job_usage job_usage_of(const struct profile *profile);
