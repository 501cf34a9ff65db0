/* The page's tables of call paths, functions, lines and source. The heaviest of each are kept, and what is
 * left out is added up, so that every total stays right. */
#pragma once

#include "report/lines.h"
#include "report/summary/summary.h"
#include "report/sums.h"
#include "report/tree.h"

/* All of a step's code, in the order in which it deserves room. */
struct code {
    const struct summary *summary;
    struct tree tree;
    const uint32_t *path_order;
    const bool *hot; /* for each node of the tree */

    const struct tally *functions;
    const uint32_t *function_order;
    size_t function_count; /* that were reached; they come first */
    const enum work_kind *function_kinds;

    struct lines lines;
    struct sums line_sums;
    const uint32_t *line_order;
};

/* Owned by the summary's scope. nullptr on failure. */
const struct code *code_of(const struct summary *summary);

/* Adds the tables to the record, with at most `paths` call paths, and the rest in proportion. */
void code_attach(const struct code *code, size_t paths, struct table *record);
