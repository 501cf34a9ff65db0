#pragma once

#include <stdint.h>

/* FNV-1a: the same on every node and in every release, and no defence against anyone. */
static inline uint64_t hash_text(const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash;
}
