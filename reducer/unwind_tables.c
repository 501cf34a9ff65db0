/* Finds where the function around each address starts, from the tables that the unwinder uses.
 * Stripping leaves them in place. Their index, .eh_frame_hdr, gives no ends, and static programs lack it. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "reducer/lookup.h"

/* How a function's entry begins, in the encoding of all but the large code model. */
#define USUAL_ENCODING (DW_EH_PE_pcrel | DW_EH_PE_sdata4)
struct extent {
    int32_t start; /* from this field's own address */
    uint32_t size;
};

struct frames {
    const unsigned char *identity; /* of the ELF file */
    Elf_Data *data;
};

static bool has_usual_encoding(const struct frames *frames, Dwarf_Off common_entry)
{
    Dwarf_CFI_Entry entry;
    Dwarf_Off next;
    if (dwarf_next_cfi(frames->identity, frames->data, true, common_entry, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry))
        return false;
    /* The encoding belongs to the letter R, and is the last byte unless P or L follows. */
    const char *letter = strchr(entry.cie.augmentation, 'R');
    size_t size = entry.cie.augmentation_data_size;
    return letter && !strpbrk(letter, "PL") && size &&
           entry.cie.augmentation_data[size - 1] == USUAL_ENCODING;
}

void unwind_tables_find_starts(struct lookup *lookup)
{
    GElf_Shdr header;
    Elf *elf = lookup->binary.elf;
    struct frames frames = {(const unsigned char *)elf_getident(elf, nullptr),
                            elf_rawdata(elf_section_named(elf, ".eh_frame", &header), nullptr)};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off offset = 0;
         frames.data && dwarf_next_cfi(frames.identity, frames.data, true, offset, &offset, &entry) == 0;) {
        struct extent extent;
        if (dwarf_cfi_cie_p(&entry) || entry.fde.end - entry.fde.start < (ptrdiff_t)sizeof extent)
            continue;
        memcpy(&extent, entry.fde.start, sizeof extent);
        uint64_t start =
            header.sh_addr + (entry.fde.start - (const uint8_t *)frames.data->d_buf) + extent.start;
        EACH_ADDRESS_IN (at, lookup, start, start + extent.size)
            if (has_usual_encoding(&frames, entry.fde.CIE_pointer))
                at->function_start = start;
    }
}
