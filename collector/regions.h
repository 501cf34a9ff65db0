/* The regions that the program opens by name. Each thread has its own, which may nest, overlap and recur. The
 * CPU time of a process's other threads also counts in those that its first thread has open, as an OpenMP
 * team's work belongs to the region around it. */
#pragma once

#include <stddef.h>

/* A name ends at `length` bytes or at a NUL. They do nothing where nothing is measured. */
void regions_begin(const char *name, size_t length);
void regions_end(const char *name, size_t length);
