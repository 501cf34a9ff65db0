/* One step's tables, as elements of the page. page/data.js describes them from the reader's side. */
#pragma once

#include "report/summary/summary.h"

/* Prunes them to fit `bytes`, which it sets to what they took. */
int html_write_step(const struct summary *summary, size_t *bytes, FILE *out);
