#include "reducer/unpack.h"

#include <endian.h>
#include <libdeflate.h>
#include <lzma.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "database/chunk.h"
#include "database/memory.h"

#define SYMBOLS_LIMIT (256 << 20)
#define NAME_SIZE 24
#define NATIVE_ORDER (BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB)

/* The table of section names, as the new file holds it. */
enum { NO_SECTION, NAMES_SECTION, FIRST_DWARF_SECTION };
static const char names[][NAME_SIZE] = {
    "",           ".shstrtab",          ".debug_info", ".debug_abbrev", ".debug_line",     ".debug_line_str",
    ".debug_str", ".debug_str_offsets", ".debug_addr", ".debug_ranges", ".debug_rnglists", ".debug_types",
};

struct image {
    Elf64_Ehdr header;
    Elf64_Shdr sections[ARRAY_SIZE(names)];
    char names[sizeof names];
};

struct content {
    const char *bytes;
    size_t size, unpacked_size;
    bool packed;
};

/* Fails for a section that is packed in another way, which is then left to libdw. */
static bool find_content(struct content *content, Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf64_Chdr packing;
    Elf_Data *data = elf_rawdata(elf_section_named(elf, name, &header), nullptr);
    *content = data ? (struct content){data->d_buf, data->d_size, data->d_size, false} : (struct content){};
    if (!data || !(header.sh_flags & SHF_COMPRESSED))
        return true;
    if (data->d_size < sizeof packing)
        return false;
    memcpy(&packing, data->d_buf, sizeof packing);
    *content = (struct content){content->bytes + sizeof packing, data->d_size - sizeof packing,
                                packing.ch_size, true};
    return packing.ch_type == ELFCOMPRESS_ZLIB && packing.ch_size / BEST_COMPRESSION <= content->size;
}

static bool fill_image(struct image *image, const struct content *contents)
{
    struct libdeflate_decompressor *decompressor = memory_check(libdeflate_alloc_decompressor());
    bool whole = true;
    size_t offset = sizeof *image;
    for (size_t i = FIRST_DWARF_SECTION; whole && i < ARRAY_SIZE(names); i++) {
        const struct content *content = &contents[i];
        char *to = (char *)image + offset;
        if (content->packed)
            whole = libdeflate_zlib_decompress(decompressor, content->bytes, content->size, to,
                                               content->unpacked_size, nullptr) == LIBDEFLATE_SUCCESS;
        else if (content->size)
            memcpy(to, content->bytes, content->size);
        image->sections[i] = (Elf64_Shdr){i * NAME_SIZE, content->size ? SHT_PROGBITS : SHT_NOBITS,
                                          .sh_offset = offset, .sh_size = content->unpacked_size};
        offset += content->unpacked_size;
    }
    libdeflate_free_decompressor(decompressor);
    return whole;
}

static void describe_image(struct image *image, Elf64_Ehdr header)
{
    header.e_phoff = header.e_phnum = 0;
    header.e_shoff = offsetof(struct image, sections);
    header.e_shnum = ARRAY_SIZE(names);
    header.e_shstrndx = NAMES_SECTION;
    *image = (struct image){.header = header};
    image->sections[NAMES_SECTION] = (Elf64_Shdr){
        NAME_SIZE, SHT_STRTAB, .sh_offset = offsetof(struct image, names), .sh_size = sizeof names};
    memcpy(image->names, names, sizeof names);
}

bool unpack_dwarf(struct elf_file *file, Elf *elf)
{
    const Elf64_Ehdr *header = elf64_getehdr(elf);
    struct content contents[ARRAY_SIZE(names)];
    size_t size = sizeof(struct image);
    if (!header || header->e_ident[EI_DATA] != NATIVE_ORDER)
        return false;
    for (size_t i = FIRST_DWARF_SECTION; i < ARRAY_SIZE(names); i++) {
        if (!find_content(&contents[i], elf, names[i]))
            return false;
        size += contents[i].unpacked_size;
    }
    struct image *image = contents[FIRST_DWARF_SECTION].packed ? malloc(size) : nullptr;
    if (!image)
        return false;
    describe_image(image, *header);
    if (fill_image(image, contents))
        return elf_file_open_image(file, image, size);
    free(image);
    return false;
}

bool unpack_symbols(struct elf_file *file, Elf *elf)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_section_named(elf, ".gnu_debugdata", &header), nullptr);
    lzma_stream stream = LZMA_STREAM_INIT;
    if (!data || lzma_stream_decoder(&stream, SYMBOLS_LIMIT, 0) != LZMA_OK)
        return false;
    stream.next_in = data->d_buf;
    stream.avail_in = data->d_size;
    uint8_t *image = nullptr;
    lzma_ret status = LZMA_OK;
    for (size_t capacity = 1 << 16; status == LZMA_OK && capacity <= SYMBOLS_LIMIT; capacity *= 2) {
        image = memory_resize(image, capacity, 1);
        stream.next_out = image + stream.total_out;
        stream.avail_out = capacity - stream.total_out;
        status = lzma_code(&stream, LZMA_FINISH);
    }
    size_t size = stream.total_out;
    lzma_end(&stream);
    if (status == LZMA_STREAM_END)
        return elf_file_open_image(file, image, size);
    free(image);
    return false;
}
