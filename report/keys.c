#include "report/keys.h"

#include <string.h>

#include "common/util.h"

static uint64_t hash(const struct key *key)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t value = 0;
    for (const char *next = key->text; next && *next; next++)
        value = value * 131 + (unsigned char)*next;
    for (size_t i = 0; i < ARRAY_SIZE(key->numbers); i++)
        value = (value ^ value >> 32 ^ key->numbers[i]) * golden;
    return value >> 32;
}

static bool equal(const struct key *a, const struct key *b)
{
    return !memcmp(a->numbers, b->numbers, sizeof a->numbers) &&
           (a->text == b->text || (a->text && b->text && !strcmp(a->text, b->text)));
}

static uint32_t *slot_of(const struct keys *keys, const struct key *key)
{
    size_t slot = hash(key) & (keys->slot_count - 1);
    while (keys->slots[slot] && !equal(&keys->keys[keys->slots[slot] - 1], key))
        slot = (slot + 1) & (keys->slot_count - 1);
    return &keys->slots[slot];
}

uint32_t keys_number(struct keys *keys, struct key key)
{
    if (2 * keys->count >= keys->slot_count) {
        keys->slot_count = keys->slot_count ? 4 * keys->slot_count : 64;
        keys->slots = POOL_NEW(keys->pool, uint32_t, keys->slot_count);
        for (uint32_t i = 0; i < keys->count; i++)
            *slot_of(keys, &keys->keys[i]) = i + 1;
    }
    uint32_t *slot = slot_of(keys, &key);
    if (!*slot) {
        *POOL_APPEND(keys->pool, keys->keys, keys->count) = key;
        *slot = (uint32_t)keys->count;
    }
    return *slot - 1;
}
