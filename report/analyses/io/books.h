/* The I/O probe's ledgers, summed over the selected ranks in one pass. */
#pragma once

#include "report/scope.h"

enum io_amount {
    IO_BYTES_READ,
    IO_BYTES_WRITTEN,
    IO_CALLS,
    IO_TIME,
    IO_TINY_READS,
    IO_TINY_WRITES,
    IO_METADATA_CALLS,
    IO_METADATA_TIME,
    IO_AMOUNT_COUNT
};
/* As the ledgers and the views name them. Ends in {}. */
extern const struct column io_amount_columns[];

/* The first takes in the others. */
enum io_cost { COST_ALL, COST_TINY_READS, COST_TINY_WRITES, COST_METADATA, COST_COUNT };
/* The metric of each. Without its "io_", it is the column of the places' ledger. */
extern const char *const io_cost_metrics[COST_COUNT];

struct io_file {
    const char *path;
    bool is_group; /* the path is a pattern, for files that were not told apart */
    uint32_t family;
    uint32_t rank_count;
    double amounts[IO_AMOUNT_COUNT];
};

/* Files whose paths differ only in their numbers. */
struct io_family {
    const char *path; /* with a star for each number in which they differ */
    size_t file_count;
    bool has_group; /* and so there are more than that */
    double amounts[IO_AMOUNT_COUNT];
};

/* What one call path spent on one family. */
struct io_place {
    uint64_t hash;
    uint32_t family; /* or PROFILE_NONE */
    double times[COST_COUNT];
};

struct io_books {
    struct io_file *files;
    struct io_family *families;
    struct io_place *places;
    size_t file_count, family_count, place_count;
    double totals[IO_AMOUNT_COUNT];
    /* The most that any one thread spent, and its true rank. */
    struct {
        double time;
        uint32_t rank;
    } busiest[COST_COUNT];
};

/* Owned by the scope. nullptr on failure. */
const struct io_books *io_books_read(struct scope *scope);

/* The selection in one of the probe's metrics. *found is nullptr if no call was ever counted. */
int io_metric(struct scope *scope, const char *name, struct scope **found);

/* A path for a sentence, which loses its leading folders if it is long. */
const char *io_say_path(struct pool *pool, const char *path, size_t width);
