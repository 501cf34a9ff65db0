/* Names the stubs through which a module calls others "function@plt". A stub has no symbol, but it
 * jumps through a slot whose relocation has one. */
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "database/memory.h"
#include "reducer/lookup.h"
#include "reducer/readable.h"

struct stubs {
    const uint8_t *code;
    uint64_t address;
    size_t size, stub_size;
};

/* Each returns the slot of the stub around `offset`, or 0. */

static uint64_t x86_64_slot(const struct stubs *stubs, size_t offset)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa}, bnd = 0xf2, indirect_jump[] = {0xff, 0x25};
    size_t at = offset - offset % stubs->stub_size;
    int32_t distance;
    if (at + sizeof endbr64 < stubs->size && memcmp(stubs->code + at, endbr64, sizeof endbr64) == 0)
        at += sizeof endbr64;
    at += stubs->code[at] == bnd;
    size_t end = at + sizeof indirect_jump + sizeof distance;
    if (end > stubs->size || memcmp(stubs->code + at, indirect_jump, sizeof indirect_jump) != 0)
        return 0;
    memcpy(&distance, stubs->code + end - sizeof distance, sizeof distance);
    return stubs->address + end + distance;
}

static uint32_t aarch64_instruction(const struct stubs *stubs, size_t offset)
{
    uint32_t instruction = 0;
    if (offset + sizeof instruction <= stubs->size)
        memcpy(&instruction, stubs->code + offset, sizeof instruction);
    return instruction;
}

/* A stub is [bti c;] adrp x16, page; ldr x17, [x16, offset]; add; br x17. */
static uint64_t aarch64_slot(const struct stubs *stubs, size_t offset)
{
    const uint32_t bti = 0xd503245f;
    size_t at = offset - offset % 4;
    at += aarch64_instruction(stubs, at) == bti ? 4 : 0;
    while (at && (aarch64_instruction(stubs, at) & 0x9f00001f) != 0x90000010)
        at -= 4;
    uint32_t adrp = aarch64_instruction(stubs, at), ldr = aarch64_instruction(stubs, at + 4);
    if ((ldr & 0xffc003ff) != 0xf9400211)
        return 0;
    int64_t pages = (int32_t)((adrp >> 5 & 0x7ffff) << 13 | (adrp >> 29 & 3) << 11) >> 11;
    return ((stubs->address + at) & ~UINT64_C(0xfff)) + pages * 0x1000 + (uint64_t)(ldr >> 10 & 0xfff) * 8;
}

/* With no symbol, the slot is an indirect function's of this module, and the addend is its resolver. */
static const char *symbol_of_relocation(Elf *elf, GElf_Word table_index, const GElf_Rela *relocation)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    Elf_Scn *section = elf_getscn(elf, table_index);
    Elf_Data *table = gelf_getshdr(section, &header) ? elf_getdata(section, nullptr) : nullptr;
    int wanted = (int)GELF_R_SYM(relocation->r_info);
    for (int i = wanted; gelf_getsym(table, i, &symbol); i++)
        if (wanted || (GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC &&
                       symbol.st_value == (uint64_t)relocation->r_addend))
            return elf_strptr(elf, header.sh_link, symbol.st_name);
    return nullptr;
}

/* Backwards, since the stubs' relocations come last, after all those of data. */
static const char *symbol_of_slot(Elf *elf, uint64_t slot)
{
    size_t index = 0;
    for (elf_getshdrnum(elf, &index); index-- > 0;) {
        GElf_Shdr header;
        GElf_Rela relocation;
        Elf_Scn *section = elf_getscn(elf, index);
        Elf_Data *table = gelf_getshdr(section, &header) && header.sh_type == SHT_RELA
                              ? elf_getdata(section, nullptr)
                              : nullptr;
        for (int i = 0; gelf_getrela(table, i, &relocation); i++)
            if (relocation.r_offset == slot)
                return symbol_of_relocation(elf, header.sh_link, &relocation);
    }
    return nullptr;
}

static void name_stub(struct lookup *lookup, struct lookup_address *at, const char *target)
{
    char *readable = readable_name(target, lookup->is_fortran), *name = memory_format("%s@plt", readable);
    uint32_t function = builder_function(&lookup->builder, (struct profile_function){.name = name});
    at->site = builder_site(&lookup->builder,
                            (struct profile_site){.function = function, .inlined_at = PROFILE_NONE});
    at->naming = NAMING_SYMBOLS;
    free(name);
    free(readable);
}

void plt_name_stubs(struct lookup *lookup)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    Elf *elf = lookup->binary.elf;
    GElf_Ehdr file;
    if (!gelf_getehdr(elf, &file) || (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
        return;
    for (size_t i = 0; i < ARRAY_SIZE(sections); i++) {
        GElf_Shdr header;
        Elf_Data *code = elf_rawdata(elf_section_named(elf, sections[i], &header), nullptr);
        if (!code)
            continue;
        struct stubs stubs = {code->d_buf, header.sh_addr, code->d_size, header.sh_entsize ?: header.sh_addralign ?: 16};
        EACH_ADDRESS_IN (at, lookup, stubs.address, stubs.address + stubs.size) {
            uint64_t slot = (file.e_machine == EM_X86_64 ? x86_64_slot
                                                         : aarch64_slot)(&stubs, at->address - stubs.address);
            const char *target = slot ? symbol_of_slot(elf, slot) : nullptr;
            if (target && *target)
                name_stub(lookup, at, target);
        }
    }
}
