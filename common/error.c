#include "common/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void compose(struct error *error, const char *cause,
                                                          const char *format, va_list arguments)
{
    int saved_errno = errno;
    struct error composed;
    size_t length = (size_t)vsnprintf(composed.text, sizeof composed.text, format, arguments);
    if (*cause && length < sizeof composed.text)
        snprintf(composed.text + length, sizeof composed.text - length, ": %s", cause);
    *error = composed;
    errno = saved_errno;
}

int error_set(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, "", format, arguments);
    va_end(arguments);
    return -1;
}

int error_errno(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, strerror(errno), format, arguments);
    va_end(arguments);
    return -1;
}

int error_prefix(struct error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(error, error->text, format, arguments);
    va_end(arguments);
    return -1;
}
