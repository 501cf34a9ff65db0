/* Memory that is freed all at once. Reports are made in a process of their own, from a profile that is
 * already safe on disk, so running out of memory ends the process with a message. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

struct pool *pool_create(void);
void pool_free(struct pool *pool);

/* Filled with zeros. */
void *pool_array(struct pool *pool, size_t count, size_t size);
#define POOL_NEW(pool, type, count) ((type *)pool_array(pool, count, sizeof(type)))

/* Returns `array`, which holds `count` items, or a copy of it with room for one more. The array must have
 * been grown from nullptr by this function alone. */
void *pool_grow(struct pool *pool, void *array, size_t count, size_t size);
#define POOL_APPEND(pool, array, count)                                                                      \
    ((array) = pool_grow(pool, array, count, sizeof(typeof(*(array)))), &(array)[(count)++])

/* Takes over memory from malloc, and returns it. nullptr stays nullptr. */
void *pool_adopt(struct pool *pool, void *memory);

char *pool_printf(struct pool *pool, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *pool_vprintf(struct pool *pool, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
