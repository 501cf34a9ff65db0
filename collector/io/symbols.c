#include "collector/io/symbols.h"

#include <elf.h>
#include <fcntl.h>

#include "collector/io/names.h"
#include "collector/sys.h"

static bool read_at(long fd, void *bytes, size_t size, uint64_t offset)
{
    return SYS(pread64, fd, bytes, size, offset) == (long)size;
}

static bool read_section(long fd, const Elf64_Ehdr *header, size_t index, Elf64_Shdr *section)
{
    return index < header->e_shnum &&
           read_at(fd, section, sizeof *section, header->e_shoff + index * sizeof *section);
}

/* The offset of its name among the strings, or 0. */
static uint32_t find_symbol(long fd, const Elf64_Shdr *table, uint64_t address, struct name *room)
{
    const Elf64_Sym *symbols = (Elf64_Sym *)room;
    size_t batch = RAW_PATH_SIZE / sizeof *symbols, count = table->sh_size / sizeof *symbols;
    for (size_t first = 0; first < count; first += batch) {
        size_t taken = MIN(batch, count - first);
        if (!read_at(fd, room, taken * sizeof *symbols, table->sh_offset + first * sizeof *symbols))
            break;
        for (size_t i = 0; i < taken; i++)
            if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
                address - symbols[i].st_value < symbols[i].st_size)
                return symbols[i].st_name;
    }
    return 0;
}

static bool read_name(long fd, uint64_t address, char *name, size_t size)
{
    Elf64_Ehdr header = {};
    Elf64_Shdr table = {}, strings = {};
    if (!read_at(fd, &header, sizeof header, 0))
        return false;
    for (size_t i = 0; table.sh_type != SHT_DYNSYM; i++)
        if (!read_section(fd, &header, i, &table))
            return false;
    struct name *room = names_borrow();
    uint32_t offset = room ? find_symbol(fd, &table, address, room) : 0;
    names_return(room);
    name[size - 1] = '\0';
    return offset && read_section(fd, &header, table.sh_link, &strings) &&
           read_at(fd, name, size - 1, strings.sh_offset + offset);
}

bool symbols_name_at(const char *path, uint64_t address, char *name, size_t size)
{
    long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool found = read_name(fd, address, name, size);
    SYS(close, fd);
    return found;
}
