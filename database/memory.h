/* Allocation for code that can do nothing useful without it: running out ends the process, with a
 * message. Inputs are never changed before an output is whole, so nothing is lost. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroed, and never nullptr, even for no elements. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
void *memory_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
void *memory_check(void *allocated) __attribute__((returns_nonnull));

/* The numbers from 0, to be sorted into an order of rows. */
uint32_t *memory_sequence(size_t count) __attribute__((returns_nonnull));

/* Makes room for one more element in an array that only this function has ever grown. */
void *memory_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#define NEW(type, count) ((type *)memory_new(count, sizeof(type)))

/* The last argument must not itself append to the array. */
#define APPEND(array, count, ...)                                                                            \
    ((array) = memory_grow(array, count, sizeof(typeof(*(array)))), (array)[count] = __VA_ARGS__, (count)++)

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
