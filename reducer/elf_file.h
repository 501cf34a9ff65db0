/* An open ELF file. A zeroed struct is a closed one. */
#pragma once

#include <gelf.h>

#include "reducer/build_id.h"

#define VDSO_PATH "[vdso]"

struct elf_file {
    Elf *elf;
    int fd;      /* -1 for an image in memory */
    void *image; /* or nullptr */
    char *path;  /* or nullptr */
    uint64_t size, mtime;
    char build_id[BUILD_ID_TEXT_SIZE];
};

/* Sets errno when it fails: ENOEXEC for what is no ELF file. */
bool elf_file_open(struct elf_file *file, const char *path);

/* Takes over `image`, which is to be freed, even if it fails. */
bool elf_file_open_image(struct elf_file *file, void *image, size_t size);

/* This process's vDSO. */
bool elf_file_open_vdso(struct elf_file *file);
void elf_file_close(struct elf_file *file);

/* These pass over sections with no contents, and take a nullptr `elf` for an empty one. */
Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header);
Elf_Scn *elf_next_section_of_type(Elf *elf, Elf_Scn *previous, GElf_Word type, GElf_Shdr *header);

bool elf_has_dwarf(Elf *elf);
