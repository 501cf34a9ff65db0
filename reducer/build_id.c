#include "reducer/build_id.h"

#include <elfutils/libdwelf.h>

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
