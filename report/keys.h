/* Numbers distinct keys 0, 1, 2... in the order in which they first come. */
#pragma once

#include <stdint.h>

#include "report/pool.h"

/* Either part may be left zero. The text is not copied. */
struct key {
    const char *text;
    uint32_t numbers[5];
};

/* Begin with {.pool = pool}. */
struct keys {
    struct pool *pool;
    struct key *keys;
    size_t count;
    uint32_t *slots; /* private: a key's number plus one */
    size_t slot_count;
};

uint32_t keys_number(struct keys *keys, struct key key);
