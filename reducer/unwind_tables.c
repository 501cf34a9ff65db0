/* Finds where the function around each address starts, from the table that the unwinder uses.
 * Stripping leaves it in place. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

#include "reducer/lookup.h"

/* .eh_frame_hdr, in the one encoding that linkers write. Entries are sorted by start. */
struct search_table {
    uint8_t version, frame_encoding, count_encoding, entry_encoding;
    int32_t frame;
    uint32_t count;
    struct {
        int32_t start, description; /* from the start of the table */
    } entries[];
};

static const struct search_table *find_table(Elf *elf, uint64_t *address)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_section_named(elf, ".eh_frame_hdr", &header), NULL);
    if (!data || data->d_size < sizeof(struct search_table) ||
        (uintptr_t)data->d_buf % _Alignof(struct search_table))
        return NULL;
    const struct search_table *table = data->d_buf;
    *address = header.sh_addr;
    bool usable = table->version == 1 && table->frame_encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) &&
                  table->count_encoding == DW_EH_PE_udata4 &&
                  table->entry_encoding == (DW_EH_PE_datarel | DW_EH_PE_sdata4) &&
                  table->count <= (data->d_size - sizeof *table) / sizeof *table->entries;
    return usable ? table : NULL;
}

/* The table gives no ends, so this tells an address in a function from one in the gap after it. */
static bool is_described(Dwarf_CFI *frames, uint64_t address)
{
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(frames, address, &frame) != 0)
        return false;
    free(frame);
    return true;
}

void unwind_tables_find_starts(struct lookup *lookup)
{
    uint64_t base;
    const struct search_table *table = find_table(lookup->binary.elf, &base);
    Dwarf_CFI *frames = table ? dwarf_getcfi_elf(lookup->binary.elf) : NULL;
    if (!frames)
        return;
    size_t passed = 0;
    EACH_ADDRESS_IN (at, lookup, 0, UINT64_MAX) {
        while (passed < table->count && base + table->entries[passed].start <= at->address)
            passed++;
        if (passed && is_described(frames, at->address))
            at->function_start = base + table->entries[passed - 1].start;
    }
    dwarf_cfi_end(frames);
}
