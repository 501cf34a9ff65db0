/* The analyses' parts of the page. Each view that has rows is an element of its own. */
#pragma once

#include "report/summary/summary.h"

/* Prunes them to fit `bytes`, which it sets to what they took. Adds to the step's record "sections", with a
 * row for each analysis that has something to show, and their "views" and "section_findings". */
int analyses_write(const struct summary *summary, struct table *record, size_t *bytes, FILE *out);
