/* HDF5's shuffle and deflate filters, done with libdeflate. The bytes are those that any HDF5
 * understands; they are only made and undone several times faster. */
#pragma once

#include <stddef.h>

#define CHUNK_LEVEL 1
/* Deflate cannot do better, so what claims more is refused before memory is spent on it. */
#define BEST_COMPRESSION 1032

/* Scratch space for one thread. A zeroed struct is ready for use. */
struct chunk_codec {
    struct libdeflate_compressor *compressor;
    struct libdeflate_decompressor *decompressor;
    unsigned char *shuffled;
    size_t capacity;
};

/* The `size` bytes are shuffled as elements of `width` bytes, so 1 leaves them as they are. Returns
 * bytes to free(). */
void *chunk_pack(struct chunk_codec *codec, const void *plain, size_t size, size_t width,
                 size_t *packed_size);

/* Fails unless the checksum is right and there are exactly `size` bytes. */
bool chunk_unpack(struct chunk_codec *codec, const void *packed, size_t packed_size, void *plain, size_t size,
                  size_t width);

void chunk_codec_free(struct chunk_codec *codec);
