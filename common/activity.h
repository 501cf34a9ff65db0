/* What kind of work a library's code stands for, told from its file name. */
#pragma once

enum activity { ACTIVITY_COMPUTE, ACTIVITY_MPI, ACTIVITY_OPENMP, ACTIVITY_COUNT };

/* Safe in a signal handler. */
enum activity activity_of_module(const char *path);

/* Whether it is one of the collector's libraries, which call paths leave out. */
bool activity_is_ours(const char *path);
