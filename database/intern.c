#include "database/intern.h"

#include <stdlib.h>
#include <string.h>

#include "database/memory.h"

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint32_t *find_slot(const struct keymap *map, struct key key)
{
    for (size_t at = mix(mix(mix(0, key.a), key.b), key.c);; at++) {
        uint32_t *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot || memcmp(&map->keys[*slot - 1], &key, sizeof key) == 0)
            return slot;
    }
}

static void add_slots(struct keymap *map)
{
    free(map->slots);
    map->slot_count = map->slot_count ? 2 * map->slot_count : 64;
    map->slots = NEW(uint32_t, map->slot_count);
    for (size_t i = 0; i < map->count; i++)
        *find_slot(map, map->keys[i]) = i + 1;
}

bool keymap_add(struct keymap *map, struct key key, uint32_t *number)
{
    if (2 * map->count >= map->slot_count)
        add_slots(map);
    uint32_t *slot = find_slot(map, key);
    bool is_new = !*slot;
    if (is_new) {
        APPEND(map->keys, map->count, key);
        *slot = map->count;
    }
    *number = *slot - 1;
    return is_new;
}

void keymap_free(struct keymap *map)
{
    free(map->keys);
    free(map->slots);
    *map = (struct keymap){};
}

static uint64_t hash_bytes(const char *bytes, size_t length)
{
    uint64_t hash = 0, word;
    for (; length >= sizeof word; bytes += sizeof word, length -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    memcpy(&word, bytes, length);
    return mix(hash, word);
}

const char *pool_bytes(struct text_pool *pool, const char *bytes, size_t length)
{
    /* The key's last word tells apart texts whose hashes collide. */
    for (struct key key = {hash_bytes(bytes, length), length, 0};; key.c++) {
        uint32_t number;
        if (keymap_add(&pool->map, key, &number))
            APPEND(pool->texts, pool->count, memcpy(NEW(char, length + 1), bytes, length));
        if (memcmp(pool->texts[number], bytes, length) == 0)
            return pool->texts[number];
    }
}

const char *pool_text(struct text_pool *pool, const char *text)
{
    return text ? pool_bytes(pool, text, strlen(text)) : pool_bytes(pool, "", 0);
}

void text_pool_free(struct text_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(pool->texts[i]);
    free(pool->texts);
    keymap_free(&pool->map);
    *pool = (struct text_pool){};
}

const char *greater_text(const char *a, const char *b)
{
    return strcmp(a, b) > 0 ? a : b;
}

size_t bytes_within(const char *text, size_t length, size_t limit)
{
    if (length <= limit)
        return length;
    size_t cut = limit;
    while (cut + 3 > limit && (text[cut] & 0xc0) == 0x80)
        cut--;
    return cut;
}
