#include "database/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_CAPACITY 16

void *memory_check(void *allocated)
{
    if (!allocated) {
        fputs("rankprof: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return allocated;
}

void *memory_new(size_t count, size_t size)
{
    return memory_check(calloc(count ? count : 1, size));
}

void *memory_resize(void *array, size_t count, size_t size)
{
    return memory_check(reallocarray(array, count ? count : 1, size));
}

char *memory_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return memory_check(length < 0 ? nullptr : text);
}

void *memory_grow(void *array, size_t count, size_t size)
{
    if (!array)
        return memory_new(FIRST_CAPACITY, size);
    /* The capacity is the next power of two, so it need not be kept. */
    if (count >= FIRST_CAPACITY && (count & (count - 1)) == 0)
        return memory_resize(array, 2 * count, size);
    return array;
}

uint32_t *memory_sequence(size_t count)
{
    uint32_t *numbers = NEW(uint32_t, count);
    for (size_t i = 0; i < count; i++)
        numbers[i] = i;
    return numbers;
}
