/* The one error type. A function that fails returns -1 or nullptr and describes why in the caller's
 * struct error, as a phrase with no full stop that names the path or item at fault. */
#pragma once

struct error {
    char text[1024];
};

/* Each returns -1, so that `return error_set(...)` ends a function. */
int error_set(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Appends ": " and the description of errno, which it preserves. */
int error_errno(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Puts context and ": " before the message that is already there. */
int error_prefix(struct error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
