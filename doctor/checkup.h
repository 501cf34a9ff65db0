/* What `rankprof doctor` has found. A note's words never depend on the host or the moment, unless they
 * say what differs there, so that the notes of many nodes fall into a few groups. */
#pragma once

#include <limits.h>
#include <stdio.h>

#include "policy/policy.h"
#include "report/pool.h"

enum grade { GRADE_OK, GRADE_WARNING, GRADE_FAULT };

struct note {
    enum grade grade;
    const char *check, *text;
    const char *remedy; /* "" for none */
    const char *nodes;  /* joined by commas, or nullptr for this host */
    size_t node_count;
    struct note *next;
};

struct cluster;

struct checkup {
    struct pool *pool;
    struct note *notes;
    const char *check;             /* the one under way */
    const char *config;            /* the policy's path, once the user or a scheduler has named it */
    struct policy *policy;         /* nullptr until it is loaded, or when it cannot be */
    const struct cluster *cluster; /* the scheduler that was found, or nullptr */
    bool runs_jobs;                /* whether this host is one of its nodes */
};

void note_ok(struct checkup *checkup, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The text is what is wrong, a newline, and how to mend it. */
void note_warning(struct checkup *checkup, const char *format, ...) __attribute__((format(printf, 2, 3)));
void note_fault(struct checkup *checkup, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Notes a fault unless every user can reach the path and has `right` (S_IROTH or S_IXOTH) to it. */
bool checkup_open_to_all(struct checkup *checkup, const char *path, unsigned right);

/* Runs a program and returns its exit status, or -1. *said is its output, or when it failed the first
 * line of its complaint. */
int checkup_run(struct pool *pool, const char *const *argv, unsigned seconds, char **said);

size_t checkup_count(const struct checkup *checkup, enum grade grade);
void checkup_print(const struct checkup *checkup, size_t node_count, FILE *out);

/* Between a node and the host that asked it: a line for each note. Reading returns their number. */
void checkup_write_lines(const struct checkup *checkup, FILE *out);
size_t checkup_read_lines(struct checkup *checkup, char *lines, const char *node);

/* Adds a note of a node, or the node to an equal note. */
void checkup_add(struct checkup *checkup, struct note note, const char *node);
