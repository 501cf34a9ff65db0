/* Opens what lies compressed in an ELF file as a file of its own. Each fails if there is none such. */
#pragma once

#include "reducer/elf_file.h"

/* The DWARF that naming needs. libdw would unpack all of it, and three times slower. */
bool unpack_dwarf(struct elf_file *file, Elf *elf);

/* The symbols that Red Hat's and SUSE's stripped binaries keep, known as MiniDebugInfo. */
bool unpack_symbols(struct elf_file *file, Elf *elf);
