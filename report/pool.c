#include "report/pool.h"

#include <err.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define FIRST_CAPACITY 8

struct block {
    struct block *previous, *next;
    max_align_t bytes[];
};

struct pool {
    struct block *newest;
    void **adopted;
    size_t adopted_count;
};

static void *must(void *memory)
{
    if (!memory)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

static size_t block_size(size_t count, size_t size)
{
    if (size && count > (SIZE_MAX - sizeof(struct block)) / size)
        must(nullptr);
    return sizeof(struct block) + count * size;
}

struct pool *pool_create(void)
{
    return must(calloc(1, sizeof(struct pool)));
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; i < pool->adopted_count; i++)
        free(pool->adopted[i]);
    while (pool->newest) {
        struct block *block = pool->newest;
        pool->newest = block->previous;
        free(block);
    }
    free(pool);
}

static void *link_block(struct pool *pool, struct block *block)
{
    if (block->previous)
        block->previous->next = block;
    *(block->next ? &block->next->previous : &pool->newest) = block;
    return block->bytes;
}

void *pool_array(struct pool *pool, size_t count, size_t size)
{
    struct block *block = must(calloc(1, block_size(count, size)));
    block->previous = pool->newest;
    return link_block(pool, block);
}

void *pool_grow(struct pool *pool, void *array, size_t count, size_t size)
{
    if (!array)
        return pool_array(pool, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)))
        return array;
    struct block *block = (struct block *)((char *)array - offsetof(struct block, bytes));
    return link_block(pool, must(realloc(block, block_size(2 * count, size))));
}

void *pool_adopt(struct pool *pool, void *memory)
{
    return *POOL_APPEND(pool, pool->adopted, pool->adopted_count) = memory;
}

char *pool_vprintf(struct pool *pool, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, again) + 1;
    va_end(again);
    char *text = pool_array(pool, size, 1);
    vsnprintf(text, size, format, arguments);
    return text;
}

char *pool_printf(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = pool_vprintf(pool, format, arguments);
    va_end(arguments);
    return text;
}
