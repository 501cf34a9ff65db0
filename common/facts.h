/* What is known of a job on one node. An adapter gathers it, and the job layer adds its plan and
 * keeps it until the job's end. Written down, it is KEY=VALUE items that each end in a NUL; the keys
 * are the members' names. Unknown is "" or 0. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "common/spec.h"

#define FACT_SIZE 256

struct facts {
    char scheduler[FACT_SIZE]; /* "slurm", "pbs", or "" */
    char id[FACT_SIZE];        /* as the scheduler calls it on the node; names the spool */
    char label[FACT_SIZE];     /* as users type it, such as 12_7; one for all of a heterogeneous job */
    char array_id[FACT_SIZE], array_index[FACT_SIZE];
    uint64_t array_size;
    uint64_t attempt;   /* how often it has been requeued */
    uint64_t submitted; /* seconds since 1970; a requeue renews it */
    uint64_t start;     /* seconds since 1970, the same on every node */
    uint64_t uid, gid;
    char name[FACT_SIZE], account[FACT_SIZE], partition[FACT_SIZE];
    char command[PATH_MAX];
    char work_dir[PATH_MAX];
    char output[PATH_MAX]; /* the file to append the summary to */

    /* Of the whole job. Cores are the scheduler's CPUs; requested are those before whole nodes. */
    uint64_t node_count, allocated_cores, requested_cores, gpus;

    char node[FACT_SIZE];
    uint64_t node_index;                  /* in the job */
    uint64_t node_cores, node_allocation; /* that it has, and that the job holds */
    uint64_t node_memory;                 /* the job's limit, in bytes */
    char why_shared[FACT_SIZE];           /* as for policy_verify_node */

    /* Known at the end. */
    char ending[FACT_SIZE]; /* as in struct profile_job */
    uint64_t end;

    /* The job layer's plan. */
    char profile[SPEC_TEXT_SIZE];
    char tag[FACT_SIZE];    /* names the user's folder in the spool */
    char results[PATH_MAX]; /* the folder */
    char array_folder[PATH_MAX];
    uint64_t by_default, min_run_time;
};

/* Takes one KEY=VALUE. Text that is too long is cut. */
int facts_set(struct facts *facts, const char *item, struct error *error);

/* Joins the words, which end in nullptr, as far as they fit. */
void facts_set_command(struct facts *facts, char *const *words);

/* Returns the items, for the caller to free, or nullptr when memory runs out. */
char *facts_format(const struct facts *facts, size_t *size);

/* Files in the folder `directory_fd` (or AT_FDCWD), of mode 0600. Writing replaces one atomically. */
int facts_write(const struct facts *facts, int directory_fd, const char *name, struct error *error);
int facts_read(struct facts *facts, int directory_fd, const char *name, struct error *error);

/* The file, in a job's spool, in which root keeps an adapter's facts while the job runs. */
#define FACTS_FILE "facts"
/* Holds a link, named as the job, to the folder of each job that runs here: the policy may change. */
#define RUNNING_JOBS "/run/rankprof"
/* Holds "LEVEL ID" while that setting is lowered for a job. Like it, it does not outlast a restart. */
#define SAVED_PARANOID RUNNING_JOBS "/perf_event_paranoid"

#define RANKPROF_PATH (BINDIR "/rankprof")
/* The exit status by which `rankprof job` tells an adapter to refuse the job. */
#define JOB_EXIT_REFUSED 2

#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)
