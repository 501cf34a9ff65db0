/* Symbols as their authors wrote them. */
#pragma once

/* Longer names are cut, and end in a checksum that keeps them apart. */
#define NAME_LIMIT 1024

/* In the name of a parallel region, which is a function of its own that other threads run. */
#define OUTLINED_MARK "._omp_fn."

/* Demangles C++ and Fortran, and gives a compiler's clones and cold parts their function's name.
 * The trailing underscore of an external procedure is removed only `in_fortran`. The caller frees. */
char *readable_name(const char *symbol, bool in_fortran);

/* Applies NAME_LIMIT in place. */
void readable_shorten(char *name);
