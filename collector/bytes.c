/* Runs in the signal handler. The compiler calls these where it likes, and a sanitizer's or a tracer's
 * versions are not reentrant, so the collector has hidden ones of its own. */
#include <stddef.h>
#include <stdint.h>

/* Keeps the compiler from turning a loop back into a call of the function that it is in. */
#define OPAQUE(variable) __asm__("" : "+r"(variable))

void *memcpy(void *restrict destination, const void *restrict source, size_t size);
void *memmove(void *destination, const void *source, size_t size);
void *memset(void *destination, int byte, size_t size);
int memcmp(const void *left, const void *right, size_t size);
size_t strlen(const char *text);

void *memcpy(void *restrict destination, const void *restrict source, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        OPAQUE(i);
        ((char *)destination)[i] = ((const char *)source)[i];
    }
    return destination;
}

void *memmove(void *destination, const void *source, size_t size)
{
    bool goes_down = (uintptr_t)destination < (uintptr_t)source;
    for (size_t i = 0; i < size; i++) {
        OPAQUE(i);
        size_t at = goes_down ? i : size - 1 - i;
        ((char *)destination)[at] = ((const char *)source)[at];
    }
    return destination;
}

void *memset(void *destination, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        OPAQUE(i);
        ((char *)destination)[i] = (char)byte;
    }
    return destination;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    for (; text[length]; length++)
        OPAQUE(length);
    return length;
}
