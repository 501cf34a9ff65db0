/* Reads a raw file: all that one rank of one step has measured so far. The file may be in use, or
 * left by processes that were killed; its layout is in raw_format.h. Times are nanoseconds. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/activity.h"
#include "common/error.h"
#include "common/task.h"

/* A raw file's name ends in this. */
#define RAW_SUFFIX ".raw"
#define RAW_BUILD_ID_MAX 32
#define RAW_CPU_WORDS 16

struct raw_module {
    const char *path; /* absolute, or "[vdso]" */
    uint8_t build_id[RAW_BUILD_ID_MAX];
    uint32_t build_id_size;
    /* These identify a file that has no build id; 0 when it could not be examined. */
    uint64_t file_size, file_mtime;
};

/* Values of raw_context.module that are no module. */
#define RAW_UNSAMPLED UINT32_C(0xffffffff) /* a root: CPU time that no sample stands for */
#define RAW_TRUNCATED UINT32_C(0xfffffffe) /* a root: above the frames of a path that lacks its start */
#define RAW_ANONYMOUS UINT32_C(0xfffffffd) /* generated code, in no module */
#define RAW_BLOCKED UINT32_C(0xfffffffc)   /* a root: time off the CPU at a place that is not known */
#define RAW_OVERHEAD UINT32_C(0xfffffffb)  /* a leaf: the collector's own code, in a wrapper */

#define RAW_NO_PARENT UINT32_MAX

/* A node of the calling-context tree. Parents come before their children. The collector's own
 * frames are left out. Equal modules, and so equal siblings, can occur more than once. */
struct raw_context {
    uint32_t parent;
    uint32_t module;
    /* As in the module's ELF file, and inside the instruction that was running: for a caller, its
     * return address less one. */
    uint64_t address;
};

/* Exclusive CPU time. Together the values are the rank's whole CPU time. */
struct raw_value {
    uint32_t context, thread;
    uint64_t cpu_time;
};

/* Describes the amounts of an analysis: with a ledger's name those of entries, and otherwise metrics by call
 * path. A unit is "ns", "bytes" or "count". A column whose name begins with a dot stays out of the database.
 */
#define RAW_FORMS 64
#define RAW_COLUMNS 8
struct raw_form {
    char ledger[32];
    struct raw_column {
        char name[120], unit[8];
    } columns[RAW_COLUMNS];
};

static inline uint32_t raw_form_width(const struct raw_form *form)
{
    uint32_t width = 0;
    while (width < RAW_COLUMNS && form->columns[width].name[0])
        width++;
    return width;
}

/* Exclusive. */
struct raw_amounts {
    uint32_t form, context, thread;
    uint64_t amounts[RAW_COLUMNS];
};

/* The names in this ledger are notes for the reports. */
#define RAW_NOTES "notes"
struct raw_entry {
    uint32_t form;
    uint32_t thread; /* 0 also for an entry of the whole rank */
    const char *name;
    uint64_t number;
    uint64_t amounts[RAW_COLUMNS];
};

/* A slot, which threads and processes that never ran at the same time share. Thread 0 is the
 * rank's first. Placement is that of its latest thread. */
struct raw_thread {
    uint64_t samples;
    uint64_t preemptions; /* involuntary context switches */
    uint32_t cpu_count;   /* CPUs that it may run on; 0 when unknown */
    uint32_t first_cpu;   /* the lowest of them */
};

/* A timeline of the sampled CPU time of one thread and activity in one module. Bins are 2^shift wide and
 * begin at multiples of that since the epoch, so the bins of all ranks nest exactly; the first holds the
 * rank's start. A sample is ACTIVITY_MPI when any frame is, and ACTIVITY_OPENMP when the runtime itself was
 * running. */
#define RAW_MIN_SHIFT 24
#define RAW_BINS 130
struct raw_track {
    uint32_t thread;
    uint32_t module; /* of the innermost frame, as in raw_context */
    enum activity activity;
    uint32_t shift;
    uint64_t cpu_time[RAW_BINS];
};

/* Makes bins 2^by times as wide. `start` is the rank's. */
static inline void raw_widen_bins(uint64_t to[RAW_BINS], const uint64_t from[RAW_BINS], uint64_t start,
                                  unsigned shift, unsigned by)
{
    uint64_t offset = (start >> shift) % (UINT64_C(1) << by);
    for (size_t i = 0; i < RAW_BINS; i++)
        to[i] = 0;
    for (size_t i = 0; i < RAW_BINS; i++)
        to[(offset + i) >> by] += from[i];
}

/* The bin that holds an instant; RAW_BINS or more when it is past the last. */
static inline uint64_t raw_bin_at(uint64_t instant, uint64_t start, unsigned shift)
{
    return instant > start ? (instant >> shift) - (start >> shift) : 0;
}

/* Elapsed time for which the rank kept `cores` (1 or more) cores busy outside the OpenMP runtime,
 * judged over windows of a few samples. The rest of its life it kept less than half a core busy. */
struct raw_busy {
    uint32_t cores;
    uint64_t elapsed;
};

/* What went wrong while measuring; raw_trouble_text describes each bit. */
enum raw_trouble {
    RAW_TROUBLE_BUDGET = 1 << 0,
    RAW_TROUBLE_DISK_FULL = 1 << 1,
    RAW_TROUBLE_NO_UNWINDER = 1 << 2,
    RAW_TROUBLE_NO_TIMER = 1 << 3,
    RAW_TROUBLE_RATE = 1 << 4,
    RAW_TROUBLE_SANDBOX = 1 << 5,
};

/* Why a rank was not measured for a time. */
enum raw_pause {
    RAW_PAUSED_BY_DELAY = 1 << 0,
    RAW_PAUSED_BY_DURATION = 1 << 1,
    RAW_PAUSED_AT_START = 1 << 2, /* the profile says `paused` */
    RAW_PAUSED_BY_PROGRAM = 1 << 3,
    RAW_PAUSED_BY_COMMAND = 1 << 4,
    RAW_PAUSED = (1 << 5) - 1,  /* any of those */
    RAW_PAUSED_AT_END = 1 << 5, /* no reason: it was paused when it ended or was read */
};

struct raw {
    struct task task;
    const char *program; /* path of the executable that had the most sampled time, or else of the first */
    uint32_t rate;       /* as asked for */
    uint32_t troubles;
    uint32_t analyses;   /* enum analysis: those whose probes were in any of its processes */
    bool finished;       /* its first process exited; if not, it was killed or still runs */
    uint64_t start, end; /* since the epoch; end is the last sign of life */
    uint64_t paused_time, paused_cpu_time; /* elapsed and used while it was not measured; in no value */
    uint32_t paused_by;                    /* enum raw_pause */
    uint64_t kernel_time;                  /* the part of the CPU time that was spent in the kernel */
    uint64_t max_rss;                      /* bytes, of its largest process; 0 when unknown */
    uint64_t processes, threads_started;
    uint64_t cpus[RAW_CPU_WORDS]; /* bit mask of the CPUs that any of its threads could run on */

    size_t module_count, context_count, value_count, thread_count, track_count, busy_count;
    struct raw_module *modules;
    struct raw_context *contexts;
    struct raw_value *values;
    struct raw_thread *threads;
    struct raw_track *tracks;
    struct raw_busy *busy;

    size_t form_count, amounts_count, entry_count;
    struct raw_form *forms;
    struct raw_amounts *amounts;
    struct raw_entry *entries;

    uint64_t steering_word, steering_delay, steering_limit; /* private */
};

/* Reads the file `name` in the folder `directory_fd`. Anything damaged is refused whole. */
struct raw *raw_read(int directory_fd, const char *name, struct error *error);
struct raw *raw_parse(const void *bytes, size_t size, struct error *error);
void raw_free(struct raw *raw);

/* For a rank that is known to have lived until `end`: puts its end there if that is later, with its pauses.
 */
void raw_prolong(struct raw *raw, uint64_t end);

/* For one bit of raw.troubles: a phrase for the report, with the remedy. nullptr for an unknown bit. */
const char *raw_trouble_text(uint32_t trouble);
