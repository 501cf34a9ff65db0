#include "database/chunk.h"

#include <libdeflate.h>
#include <stdlib.h>

#include "database/memory.h"

/* Constant widths let the compiler turn the loops into vector permutations. */
#define TRANSPOSE(width, statement)                                                                          \
    for (size_t i = 0; i < count; i++)                                                                       \
    _Pragma("GCC unroll 8") for (size_t byte = 0; byte < (width); byte++)(statement)

static void shuffle(unsigned char *restrict planes, const unsigned char *restrict plain, size_t count,
                    size_t width)
{
    if (width == 4)
        TRANSPOSE(4, planes[byte * count + i] = plain[i * 4 + byte]);
    else
        TRANSPOSE(8, planes[byte * count + i] = plain[i * 8 + byte]);
}

static void unshuffle(unsigned char *restrict plain, const unsigned char *restrict planes, size_t count,
                      size_t width)
{
    if (width == 4)
        TRANSPOSE(4, plain[i * 4 + byte] = planes[byte * count + i]);
    else
        TRANSPOSE(8, plain[i * 8 + byte] = planes[byte * count + i]);
}

static void make_room(struct chunk_codec *codec, size_t size)
{
    if (size > codec->capacity) {
        codec->shuffled = memory_resize(codec->shuffled, size, 1);
        codec->capacity = size;
    }
}

void *chunk_pack(struct chunk_codec *codec, const void *plain, size_t size, size_t width, size_t *packed_size)
{
    if (!codec->compressor)
        codec->compressor = memory_check(libdeflate_alloc_compressor(CHUNK_LEVEL));
    if (width > 1) {
        make_room(codec, size);
        shuffle(codec->shuffled, plain, size / width, width);
        plain = codec->shuffled;
    }
    size_t bound = libdeflate_zlib_compress_bound(codec->compressor, size);
    void *packed = memory_resize(NULL, bound, 1);
    *packed_size = libdeflate_zlib_compress(codec->compressor, plain, size, packed, bound);
    return packed;
}

bool chunk_unpack(struct chunk_codec *codec, const void *packed, size_t packed_size, void *plain, size_t size,
                  size_t width)
{
    if (!codec->decompressor)
        codec->decompressor = memory_check(libdeflate_alloc_decompressor());
    if (width > 1)
        make_room(codec, size);
    void *inflated = width > 1 ? codec->shuffled : plain;
    if (libdeflate_zlib_decompress(codec->decompressor, packed, packed_size, inflated, size, NULL) !=
        LIBDEFLATE_SUCCESS)
        return false;
    if (width > 1)
        unshuffle(plain, codec->shuffled, size / width, width);
    return true;
}

void chunk_codec_free(struct chunk_codec *codec)
{
    libdeflate_free_compressor(codec->compressor);
    libdeflate_free_decompressor(codec->decompressor);
    free(codec->shuffled);
}
