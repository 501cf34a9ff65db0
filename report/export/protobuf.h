/* As much of the protocol buffer encoding as pprof's format needs: varints and nested bytes. */
#pragma once

#include <stdint.h>

#include "report/pool.h"

/* Begin with {.pool = pool}; set size to 0 to use it again. */
struct message {
    struct pool *pool;
    uint8_t *bytes;
    size_t size, room;
};

/* With no field, as an element of a packed list. */
void message_varint(struct message *message, uint64_t value);

void message_number(struct message *message, unsigned field, uint64_t value);
void message_bytes(struct message *message, unsigned field, const void *bytes, size_t size);

/* Empties `inner` for its next use. */
void message_nest(struct message *message, unsigned field, struct message *inner);
