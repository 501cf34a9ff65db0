/* Keeping one copy of equal things. A zeroed struct is an empty one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct key {
    uint64_t a, b, c;
};

#define KEY_PAIR(high, low) ((uint64_t)(high) << 32 | (uint32_t)(low))

/* Numbers distinct keys from 0, in order of arrival. */
struct keymap {
    size_t count, slot_count;
    struct key *keys;
    uint32_t *slots; /* a key's number plus one */
};

/* Returns whether the key is new. */
bool keymap_add(struct keymap *map, struct key key, uint32_t *number);
void keymap_free(struct keymap *map);

/* Equal texts from one pool are one pointer. */
struct text_pool {
    struct keymap map;
    size_t count;
    char **texts;
};

/* nullptr counts as "". */
const char *pool_text(struct text_pool *pool, const char *text);
const char *pool_bytes(struct text_pool *pool, const char *bytes, size_t length);
void text_pool_free(struct text_pool *pool);

/* A choice between two texts that does not depend on their order, and prefers any to "". */
const char *greater_text(const char *a, const char *b);

/* How much of a text of `length` bytes fits in `limit`, without splitting a UTF-8 character. */
size_t bytes_within(const char *text, size_t length, size_t limit);
