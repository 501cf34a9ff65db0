/* The profile model, and how to read one from profile.h5 (docs/database.md has the file's form).
 *
 * Opening loads the tables below, which grow with the number of ranks or of distinct call paths but
 * never with their product. What each rank measured stays in the file: read it rank by rank with
 * profile_read_rank, or summed up with tally.h.
 *
 * Times are nanoseconds, instants count from the epoch, and sizes are bytes. Text is never nullptr in
 * an opened profile; unknown is "" or 0. A uint32_t named after a table is a row of it, checked on
 * reading, and is PROFILE_NONE only where a comment allows it. Not for use by several threads. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "common/activity.h"
#include "common/error.h"

#define PROFILE_FILE_NAME "profile.h5"
#define PROFILE_FORMAT_VERSION 1
#define PROFILE_NONE UINT32_MAX

/* ---- The job ---- */

struct profile_job {
    const char *id, *name, *user, *account, *partition;
    const char *scheduler; /* "slurm", "pbs", or "" for none */
    const char *profile;   /* as typed */
    const char *command;   /* with its arguments */
    const char *directory; /* its working directory */
    const char *ending;    /* a phrase: "completed", "exit status 3", "time limit", "running"... */
    uint64_t start, end;
    uint64_t recorded;        /* when these facts were taken; in a merge, later facts win */
    uint32_t node_count;      /* allocated */
    uint32_t allocated_cores; /* in all, including those that whole nodes added */
    uint32_t requested_cores; /* in all, as the user asked */
    uint32_t gpus;            /* in all */
    bool by_default;          /* profiled by the site's default, not because it asked */
};

/* Sorted by name. */
struct profile_node {
    const char *name;
    const char *cpu_model;
    uint32_t cores; /* that it has */
    uint32_t allocated_cores, requested_cores, gpus;
    uint64_t memory_limit; /* of the job on this node */
    uint64_t recorded;
    bool shared;  /* other jobs could run on it */
    bool missing; /* it was expected and nothing came from it */
};

/* Something that is missing, and why: a phrase with no full stop. Missing nodes, lost ranks and
 * unnamed modules have no notes; their own tables say so. */
struct profile_note {
    const char *node; /* or "" for the whole job */
    const char *text;
};

/* Sorted by start. A step in which nothing was measured has no ranks, and comes last. */
struct profile_step {
    const char *key;       /* as in struct task */
    const char *label;     /* the name that the job layer wishes for it, or "" */
    const char *profile;   /* as typed, if it has one of its own */
    const char *selection; /* the rank set that was to be measured; "" for all */
    uint32_t size;         /* ranks that it ran, measured or not */
    bool by_node;          /* nodes were selected too, so an absent rank need not be a lost one */

    /* The rest is derived. */
    const char *name;    /* short, unique and fit to type: "0", "batch", "mpirun-1" */
    const char *program; /* path of the program that used the most CPU time */
    uint64_t start, end;
    double cpu_time;
    uint32_t first_rank, rank_count; /* its rows of profile.ranks */
    uint32_t first_lost, lost_count; /* its rows of profile.lost */
};

/* The tables that stay in the file, in which each rank has a run of rows. */
enum profile_detail { DETAIL_VALUES, DETAIL_THREADS, DETAIL_BINS, DETAIL_BUSY, DETAIL_ENTRIES, DETAIL_COUNT };

/* Sorted by step, then rank. */
struct profile_rank {
    uint32_t step, node;
    uint32_t rank;
    uint32_t rate;      /* samples a second, as asked for */
    uint32_t troubles;  /* bits of enum raw_trouble */
    uint32_t analyses;  /* bits of enum analysis: those beyond CPU time that measured it */
    uint32_t paused_by; /* bits of enum raw_pause */
    uint32_t cpu_count;
    const char *cpus; /* on which any of its threads could run, written like a rank set */
    const char *program;
    uint64_t start, end;
    uint64_t paused_time, paused_cpu_time; /* elapsed and used while it was not measured; in nothing else */
    uint64_t cpu_time, kernel_time;
    uint64_t activity_time[ACTIVITY_COUNT]; /* with unsampled_time, these add up to cpu_time */
    uint64_t unsampled_time;
    uint64_t truncated_time; /* sampled, but not unwound to the root */
    uint64_t samples, preemptions;
    uint64_t max_rss; /* of its largest process */
    uint64_t processes, threads_started;
    uint32_t working_threads; /* those with at least 1% of the CPU time of its busiest */
    bool finished;            /* if not, it was killed or was still running */
    struct {
        uint64_t first;
        uint32_t count;
    } rows[DETAIL_COUNT];
};

/* Metric 0 is always cpu_time. */
#define METRIC_CPU_TIME 0
struct profile_metric {
    const char *name;
    const char *unit; /* "ns", "bytes" or "count" */
};

/* A column of a ledger, which keeps amounts by subject and not by call path. Sorted. */
struct profile_quantity {
    const char *ledger, *name;
    const char *unit; /* as a metric's */
};

/* What a ledger's entry is about, such as a file. Sorted. */
struct profile_subject {
    const char *name;
};

/* ---- The code ---- */

/* How much is known of an address, from least to most. */
enum naming {
    NAMING_NONE,    /* the binary was not found, or was another build */
    NAMING_UNWIND,  /* it was read, and has no symbol there */
    NAMING_SYMBOLS, /* a name */
    NAMING_DEBUG,   /* a name, file and line, and inlined frames */
};

struct profile_module {
    const char *name;               /* the last part of its path */
    const char *path;               /* absolute, or "[vdso]" */
    const char *build_id;           /* in hexadecimal, or a content id */
    uint64_t file_size, file_mtime; /* of its oldest copy; with no id, they identify it */
    const char *problem;            /* why some of its addresses are NAMING_NONE, or "" */
    const char *compiler;           /* with its options, from debug information */
    uint32_t naming;                /* enum naming: the best among its addresses */
    bool unoptimized;               /* some of its functions are; weigh them by time before saying so */
};

/* Begins the checksums that stand in for the build id of a file that was linked with none. */
#define CONTENT_ID_PREFIX "sum-"

static inline bool is_content_id(const char *id)
{
    return strncmp(id, CONTENT_ID_PREFIX, strlen(CONTENT_ID_PREFIX)) == 0;
}

/* The build id as other tools know it, or "". */
static inline const char *linker_build_id(const struct profile_module *module)
{
    return is_content_id(module->build_id) ? "" : module->build_id;
}

/* A later release's file may have more kinds. They are in no module, and are not named code. */
enum function_kind {
    FUNCTION_NAMED,
    FUNCTION_UNNAMED,   /* "module+0xSTART" */
    FUNCTION_ANONYMOUS, /* "<anonymous>": generated code, in no module */
    FUNCTION_UNSAMPLED, /* "<unsampled>", a root */
    FUNCTION_TRUNCATED, /* "<truncated>", a root above the frames of paths that lack their start */
    FUNCTION_BLOCKED,   /* "<blocked>", a root: time off the CPU at a place that is not known */
    FUNCTION_OVERHEAD,  /* "<rankprof>", a leaf: the collector's own code, in a wrapper */
};

/* One row serves a function's inlined copies, clones and cold parts within a module. */
struct profile_function {
    const char *name; /* demangled */
    const char *file; /* where it is defined */
    uint32_t line;
    uint32_t module;  /* or PROFILE_NONE */
    uint32_t kind;    /* enum function_kind */
    bool unoptimized; /* its debug information says that it was built without optimisation */
};

/* A place in the source, inlined at most PROFILE_INLINE_LIMIT calls deep. */
#define PROFILE_INLINE_LIMIT 1000
struct profile_site {
    const char *file;
    uint32_t line;
    uint32_t function;
    uint32_t inlined_at; /* the earlier site whose call was inlined, or PROFILE_NONE */
};

/* An instruction. */
struct profile_location {
    uint64_t address; /* as in the module's ELF file; with no module, an enum function_kind */
    uint32_t module;  /* or PROFILE_NONE */
    uint32_t site;    /* the innermost */
    uint32_t naming;  /* enum naming */
};

/* The calling-context tree: a function, as called from one call site of its parent. Inlined
 * functions are contexts too. Parents come before their children. */
struct profile_context {
    uint32_t parent; /* or PROFILE_NONE */
    uint32_t function;
    uint32_t call_site; /* the site in the parent's function, or PROFILE_NONE for a root */
    bool inlined;
};

/* The tree as it was measured, which naming never changes: an instruction, as reached through one
 * chain of call instructions. Values belong to points. Parents come before their children. */
struct profile_point {
    uint32_t parent; /* or PROFILE_NONE */
    uint32_t location;
    uint32_t context; /* the innermost that it lies in */
};

/* A line of source near a hot one. Sorted by file (strcmp), then line. */
struct profile_source {
    const char *file; /* as in sites and functions */
    const char *text; /* with no line ending */
    uint32_t line;
};

struct profile {
    struct profile_job job;
    size_t node_count, note_count, step_count, rank_count, lost_count, metric_count;
    struct profile_node *nodes;
    struct profile_note *notes;
    struct profile_step *steps;
    struct profile_rank *ranks;
    uint32_t *reading_order; /* the rows of ranks, in the order in which the file holds their details */
    uint32_t *lost;          /* ranks that were to be measured and left nothing; ascending within a step */
    struct profile_metric *metrics;
    size_t quantity_count, subject_count;
    struct profile_quantity *quantities;
    struct profile_subject *subjects;

    size_t module_count, function_count, site_count, location_count, context_count, point_count;
    size_t source_count;
    struct profile_module *modules;
    struct profile_function *functions;
    struct profile_site *sites;
    struct profile_location *locations;
    struct profile_context *contexts;
    struct profile_point *points;
    struct profile_source *sources;

    void (*on_rank)(size_t done, size_t total); /* set it to follow a tally's progress */
    struct profile_store *store;                /* private */
};

/* Refuses a damaged, foreign or newer file, and says which it is. */
struct profile *profile_open(const char *path, struct error *error);
void profile_close(struct profile *profile);

/* ---- What one rank measured ---- */

/* Exclusive, and never 0. Sorted by metric, thread, point. */
struct profile_value {
    uint32_t metric;
    uint32_t thread; /* a row of the rank's own threads */
    uint32_t point;
    uint64_t amount;
};

/* As struct raw_thread. Thread 0 is the rank's first. */
struct profile_thread {
    uint64_t cpu_time, samples, preemptions;
    uint64_t activity_time[ACTIVITY_COUNT]; /* the rest of cpu_time is unsampled */
    uint32_t cpu_count, first_cpu;
};

/* Sampled CPU time between `start` and `start + 2^shift`; start is a multiple of 2^shift, so the
 * bins of all ranks nest. A rank's bins have one width, at most RAW_BINS of which span its life.
 * Empty ones are left out. */
struct profile_bin {
    uint64_t start, cpu_time;
    uint32_t shift;
    uint32_t activity; /* enum activity */
    uint32_t thread;   /* a row of the rank's own threads */
    uint32_t module;   /* of the code that was running, or PROFILE_NONE */
};

/* As struct raw_busy. Sorted by cores. */
struct profile_busy {
    uint32_t cores;
    uint64_t elapsed;
};

/* Never 0. Sorted by quantity, subject, thread, number. */
struct profile_entry {
    uint32_t quantity, subject;
    uint32_t thread; /* a row of the rank's own threads; 0 in a ledger of whole ranks */
    uint64_t number; /* what the ledger says: a peer's rank, a size, an instant */
    uint64_t amount;
};

struct profile_details {
    size_t value_count, thread_count, bin_count, busy_count, entry_count;
    struct profile_value *values;
    struct profile_thread *threads;
    struct profile_bin *bins;
    struct profile_busy *busy;
    struct profile_entry *entries;
};

#define READ_VALUES (1U << DETAIL_VALUES)
#define READ_THREADS (1U << DETAIL_THREADS)
#define READ_BINS (1U << DETAIL_BINS)
#define READ_BUSY (1U << DETAIL_BUSY)
#define READ_ENTRIES (1U << DETAIL_ENTRIES)
#define READ_ALL ((1U << DETAIL_COUNT) - 1)

/* Reads the `wanted` tables of a row of profile.ranks; the others come back empty. The rows belong
 * to the profile and last until the next call or tally. For many ranks, follow profile.reading_order. */
int profile_read_rank(struct profile *profile, size_t row, unsigned wanted, struct profile_details *details,
                      struct error *error);
