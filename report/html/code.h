/* The page's tables of call paths, functions, lines and source. The heaviest of each are kept, and what is
 * left out is added up, so that every total stays right. */
#pragma once

#include "report/hotspots.h"
#include "report/lines.h"
#include "report/sums.h"
#include "report/tree.h"

/* All of a step's code, in the order in which it deserves room. */
struct code {
    struct scope *scope;
    const struct hotspots *hotspots;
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

/* In the scope's metric, and owned by it. nullptr on failure. */
const struct code *code_of(struct scope *scope, const struct hotspots *hotspots);

/* Adds the tables to the record, with at most `paths` call paths, and the rest in proportion. */
void code_attach(const struct code *code, size_t paths, struct table *record);
