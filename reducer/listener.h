/* Telling the caller what goes on. */
#pragma once

#include "reducer/reducer.h"

void tell_warning(const struct reducer_options *options, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void tell_progress(const struct reducer_options *options, const char *stage, size_t done, size_t total);
