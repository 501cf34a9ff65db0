#include "database/chunk.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "database/memory.h"

#define PROBE_BYTES 1024
#define STORED_HEADER_BYTES 5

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

/* The low bytes of measured times are noise, on which the compressor would spend most of its time. */
static size_t count_noise(struct chunk_codec *codec, const unsigned char *planes, size_t size, size_t width)
{
    unsigned char packed[PROBE_BYTES - PROBE_BYTES / 32];
    size_t plane = size / width, noise = 0;
    while (
        plane > PROBE_BYTES && noise + plane < size &&
        !libdeflate_deflate_compress(codec->compressor, planes + noise, PROBE_BYTES, packed, sizeof packed))
        noise += plane;
    return noise;
}

/* As deflate's stored blocks, none of them final. Returns their end. */
static unsigned char *store(unsigned char *to, const unsigned char *from, size_t size)
{
    for (size_t length; (length = MIN(size, UINT16_MAX)); from += length, size -= length) {
        const unsigned char header[STORED_HEADER_BYTES] = {0, length, length >> 8, ~length, ~length >> 8};
        to = mempcpy(mempcpy(to, header, sizeof header), from, length);
    }
    return to;
}

void *chunk_pack(struct chunk_codec *codec, const void *plain, size_t size, size_t width, size_t *packed_size)
{
    static const unsigned char zlib_header[] = {0x78, 0x01};
    if (!codec->compressor)
        codec->compressor = memory_check(libdeflate_alloc_compressor(CHUNK_LEVEL));
    const unsigned char *bytes = plain;
    if (width > 1) {
        make_room(codec, size);
        shuffle(codec->shuffled, plain, size / width, width);
        bytes = codec->shuffled;
    }
    size_t noise = count_noise(codec, bytes, size, width);
    size_t bound = libdeflate_deflate_compress_bound(codec->compressor, size - noise);
    size_t stored = noise + howmany(noise, UINT16_MAX) * STORED_HEADER_BYTES;
    uint32_t checksum = htobe32(libdeflate_adler32(1, bytes, size));

    unsigned char *packed = memory_resize(nullptr, sizeof zlib_header + stored + bound + sizeof checksum, 1);
    unsigned char *end = store(mempcpy(packed, zlib_header, sizeof zlib_header), bytes, noise);
    end += libdeflate_deflate_compress(codec->compressor, bytes + noise, size - noise, end, bound);
    end = mempcpy(end, &checksum, sizeof checksum);
    *packed_size = end - packed;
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
    if (libdeflate_zlib_decompress(codec->decompressor, packed, packed_size, inflated, size, nullptr) !=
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
