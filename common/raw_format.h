/* The layout of a raw file, which all processes of a rank map and write at once.
 *
 * The file is valid at every instant. It starts as zeros; a record is filled in before the one store
 * that links it; records never move; counters change by single atomic operations. A link is a byte
 * offset in the file, or 0 for none. Byte order is the node's. Times are nanoseconds. */
#pragma once

#include "common/raw.h"

#define RAW_MAGIC UINT64_C(0x3277617270726b72) /* "rkrpraw2"; the digit is the layout's version */
#define RAW_SIZE_MAX (UINT32_C(1) << 30)
#define RAW_RECORD_ALIGNMENT 64
#define RAW_PATH_SIZE 4096

/* A map from keys to nodes is a digital search tree: the bits of a key's hash choose among siblings.
 * It needs no rebalancing or rehashing, so one compare-and-swap inserts. */
struct raw_file_node {
    uint64_t key; /* never 0 */
    uint32_t siblings[2];
    union {
        uint32_t link;
        uint64_t time;
    };
};

/* In the map `paths`, a key is an owner above an address. The owner is a module record's offset in
 * units of RAW_RECORD_ALIGNMENT, and the node links to the map of its callees; or it is one of: */
enum {
    RAW_OWNER_SLOT,      /* the address is a slot's offset, and the node holds its time in the parent */
    RAW_OWNER_TRUNCATED, /* see RAW_TRUNCATED */
    RAW_OWNER_ANONYMOUS, /* see RAW_ANONYMOUS */
    RAW_OWNER_UNSAMPLED, /* see RAW_UNSAMPLED */
    RAW_OWNER_BLOCKED,   /* see RAW_BLOCKED */
    RAW_OWNER_OVERHEAD,  /* see RAW_OVERHEAD */
    RAW_OWNER_AMOUNTS,   /* the address is a form's place above a slot's offset; it links to amounts */
};
#define RAW_ADDRESS_BITS 40
#define RAW_PATH_KEY(owner, address) (((uint64_t)(owner) << RAW_ADDRESS_BITS) + (address))

/* A slot's timeline of one activity in one module; only the slot's owner writes it. The bins are widened
 * into the other row, and one store then makes that the valid one. */
#define RAW_WIDENINGS_MAX 30
struct raw_file_track {
    uint64_t widenings;          /* the shift is RAW_MIN_SHIFT more */
    uint64_t times[2][RAW_BINS]; /* the valid row is widenings % 2 */
};

struct raw_file_module {
    uint64_t sampled_time; /* of processes whose executable this is */
    uint64_t file_size, file_mtime;
    uint8_t build_id[RAW_BUILD_ID_MAX];
    uint32_t build_id_size;
    char path[];
};

/* In the map `entries`, by a hash of all but its amounts. Its name follows the last of its form's amounts. */
struct raw_file_entry {
    uint32_t form; /* a place in the header's list */
    uint32_t slot; /* or 0 */
    uint64_t number;
    uint64_t amounts[];
};

struct raw_file_slot {
    uint64_t owner; /* a tag of the PID namespace, the process id and the thread id; 0 when free */
    uint64_t samples, preemptions, last_seen;
    uint64_t unsampled;
    uint64_t unrecorded; /* sampled, but the file had no room for the path */
    uint64_t carried;    /* since an ended thread's last sample; the slot's next sample stands for it */
    uint64_t due;        /* what was left of that thread's period, or 0 */
    /* In the slot of a process's first thread: how much of its time is in the file. Outlives exec. */
    uint64_t process_cpu_time, process_kernel_time;
    uint32_t cpu_count, first_cpu;
    uint32_t next;
    uint32_t tracks;    /* RAW_PATH_KEY(owner of the innermost frame, activity) -> link to its track */
    uint32_t withdrawn; /* the process has left for a sandbox */
};

/* See raw_steering.h. */
struct raw_file_steering {
    uint64_t word;            /* 0 in a rank that was never steered */
    uint64_t delay, duration; /* as asked for */
    uint64_t limit;           /* the measured time at which the duration is over */
    uint64_t paused_time;     /* as of the last sign of life */
    uint64_t paused_cpu_time, paused_kernel_time;
    /* The CPU time of descendants that the collector could not enter, and its part that fell in pauses, as of
     * an age and a measured time. */
    uint64_t unentered_time, paused_unentered_time, unentered_age, unentered_measured;
    uint32_t reasons; /* enum raw_pause: all that it was paused for */
};

struct raw_file_header {
    uint64_t magic;
    uint64_t allocated; /* bytes handed out after the header */
    uint32_t backed;    /* the file system has given blocks to all before this offset */
    uint32_t rate, troubles, analyses;
    struct task task;

    uint32_t paths;                        /* the roots of all call paths */
    uint32_t modules;                      /* a hash of the module -> link to its record */
    uint32_t busy;                         /* busy cores -> time */
    uint32_t entries;                      /* of all ledgers */
    uint32_t forms[RAW_FORMS];             /* links to struct raw_form */
    uint32_t region_names, region_metrics; /* how many of each there are */
    uint32_t first_program;
    uint32_t first_pid;
    uint32_t finished;
    uint32_t withdrawn; /* processes that left for a sandbox, and did not come back by exec */
    uint32_t launched;  /* a launcher ran, so the family's time includes other steps' ranks */

    uint64_t start, end;
    uint64_t kernel_time, max_rss, processes, threads_started;
    /* What the kernel charged to the first process and the descendants it waited for, including those
     * that the collector could not enter; and what children from before the rank had left there. */
    uint64_t family_cpu_time, family_kernel_time;
    uint64_t inherited_cpu_time, inherited_kernel_time;
    uint64_t ended_cpu_time; /* in the books of its other processes that have ended */
    uint64_t window;         /* the open window of `busy`: its number above its microseconds of CPU time */
    uint64_t cpus[RAW_CPU_WORDS];
    struct raw_file_steering steering;

    struct raw_file_slot first_slot;
};
