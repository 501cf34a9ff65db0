#include "reducer/listener.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

void tell_warning(const struct reducer_options *options, const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (options->warn)
        options->warn(options->listener, message);
}

void tell_progress(const struct reducer_options *options, const char *stage, size_t done, size_t total)
{
    if (options->progress)
        options->progress(options->listener, stage, done, total);
}
