#include "reducer/elf_file.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/util.h"
#include "database/memory.h"

static bool adopt(struct elf_file *file, struct elf_file opened)
{
    if (elf_kind(opened.elf) != ELF_K_ELF) {
        elf_end(opened.elf);
        free(opened.image);
        free(opened.path);
        if (opened.fd >= 0)
            close(opened.fd);
        errno = ENOEXEC;
        return false;
    }
    build_id_of_elf(opened.build_id, opened.elf);
    *file = opened;
    return true;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
    struct stat status;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return adopt(file, (struct elf_file){.fd = fd});
    return adopt(file,
                 (struct elf_file){.elf = elf_begin(fd, ELF_C_READ_MMAP, nullptr),
                                   .fd = fd,
                                   .path = memory_format("%s", path),
                                   .size = status.st_size,
                                   .mtime = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec});
}

bool elf_file_open_image(struct elf_file *file, void *image, size_t size)
{
    return adopt(file, (struct elf_file){.elf = elf_memory(image, size), .fd = -1, .image = image});
}

bool elf_file_open_vdso(struct elf_file *file)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return false;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return elf_file_open_image(file, memcpy(memory_new(size, 1), header, size), size);
}

void elf_file_close(struct elf_file *file)
{
    if (!file->elf)
        return;
    elf_end(file->elf);
    free(file->image);
    free(file->path);
    if (file->fd >= 0)
        close(file->fd);
    *file = (struct elf_file){};
}

Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) < 0)
        return nullptr;
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
        const char *found = gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : nullptr;
        if (found && header->sh_type != SHT_NOBITS && strcmp(found, name) == 0)
            return section;
    }
    return nullptr;
}

Elf_Scn *elf_next_section_of_type(Elf *elf, Elf_Scn *previous, GElf_Word type, GElf_Shdr *header)
{
    for (Elf_Scn *section = previous; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type == type)
            return section;
    return nullptr;
}

bool elf_has_dwarf(Elf *elf)
{
    GElf_Shdr header;
    return elf_section_named(elf, ".debug_info", &header) || elf_section_named(elf, ".zdebug_info", &header);
}
