#include "reducer/build_id.h"

#include <elfutils/libdwelf.h>
#include <inttypes.h>
#include <libdeflate.h>
#include <stdio.h>
#include <sys/param.h>

#include "database/profile.h"
#include "reducer/elf_file.h"

void build_id_format(char text[BUILD_ID_TEXT_SIZE], const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size && i < RAW_BUILD_ID_MAX; i++) {
        *text++ = digits[bytes[i] >> 4];
        *text++ = digits[bytes[i] & 0xf];
    }
    *text = '\0';
}

void build_id_of_elf(char text[BUILD_ID_TEXT_SIZE], Elf *elf)
{
    const void *bytes = nullptr;
    ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
    build_id_format(text, bytes, size > 0 ? size : 0);
}

struct checksum {
    uint32_t crc, adler;
};

static void add_range(struct checksum *sum, Elf *elf, uint64_t start, uint64_t length)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    /* The file's header says where the sections are, which strip changes. */
    uint64_t from = MAX(start, sizeof(Elf64_Ehdr)), to = start + length;
    if (!bytes || from >= to || to > size)
        return;
    sum->crc = libdeflate_crc32(sum->crc, bytes + from, to - from);
    sum->adler = libdeflate_adler32(sum->adler, bytes + from, to - from);
}

void content_id_of_elf(char text[BUILD_ID_TEXT_SIZE], Elf *elf)
{
    struct checksum code = {}, lines = {};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD)
            add_range(&code, elf, segment.p_offset, segment.p_filesz);
    int length = sprintf(text, CONTENT_ID_PREFIX "%08" PRIx32 "%08" PRIx32, code.crc, code.adler);
    GElf_Shdr section;
    if (elf_section_named(elf, ".debug_line", &section)) {
        add_range(&lines, elf, section.sh_offset, section.sh_size);
        sprintf(text + length, "-%08" PRIx32, lines.crc);
    }
}

bool content_id_fits(const char *id, const char *other)
{
    return is_content_id(id) && is_content_id(other) &&
           strncmp(id, other, MIN(strlen(id), strlen(other))) == 0;
}
