#include "report/export/protobuf.h"

#include <string.h>

enum wire_type { WIRE_VARINT = 0, WIRE_BYTES = 2 };

#define VARINT_BYTES_MAX 10

static void make_room(struct message *message, size_t more)
{
    if (message->size + more <= message->room)
        return;
    message->room = 2 * (message->size + more);
    uint8_t *bytes = pool_array(message->pool, message->room, 1);
    message->bytes = message->size ? memcpy(bytes, message->bytes, message->size) : bytes;
}

void message_varint(struct message *message, uint64_t value)
{
    make_room(message, VARINT_BYTES_MAX);
    for (; value >= 0x80; value >>= 7)
        message->bytes[message->size++] = (uint8_t)(value | 0x80);
    message->bytes[message->size++] = (uint8_t)value;
}

void message_number(struct message *message, unsigned field, uint64_t value)
{
    message_varint(message, field << 3 | WIRE_VARINT);
    message_varint(message, value);
}

void message_bytes(struct message *message, unsigned field, const void *bytes, size_t size)
{
    message_varint(message, field << 3 | WIRE_BYTES);
    message_varint(message, size);
    make_room(message, size);
    if (size)
        memcpy(message->bytes + message->size, bytes, size);
    message->size += size;
}

void message_nest(struct message *message, unsigned field, struct message *inner)
{
    message_bytes(message, field, inner->bytes, inner->size);
    inner->size = 0;
}
