/* Gives addresses their lines and inlined frames. Only the units that hold an address are read, each
 * in one walk for all of its addresses. */
#include <dwarf.h>
#include <stdlib.h>

#include "database/memory.h"
#include "reducer/dwarf_function.h"
#include "reducer/unpack.h"

/* A subprogram or an inlined copy of one, with an address in it. */
struct scope {
    Dwarf_Die entry;
    uint32_t outer;              /* the scope that it was inlined into, or PROFILE_NONE */
    const struct symbol *symbol; /* of a subprogram */
    bool described;
    uint32_t function, call_site;
};

struct walk {
    struct lookup *lookup;
    struct describer describer;
    struct scope *scopes;
    size_t scope_count;
    uint32_t *innermost; /* for each address: its scope plus one, or 0 */
};

/* Passes over code that the linker discarded, which it leaves at address 0 or 1. */
static bool next_range(Dwarf_Die *entry, ptrdiff_t *offset, Dwarf_Addr *base, Dwarf_Addr *low,
                       Dwarf_Addr *high)
{
    while ((*offset = dwarf_ranges(entry, *offset, base, low, high)) > 0)
        if (*low > 1)
            return true;
    return false;
}

/* Returns the new scope, or PROFILE_NONE if the entry holds no address that awaits a name. */
static uint32_t claim_addresses(struct walk *walk, Dwarf_Die *entry, uint32_t outer)
{
    uint32_t scope = PROFILE_NONE;
    Dwarf_Addr base, low, high;
    for (ptrdiff_t offset = 0; next_range(entry, &offset, &base, &low, &high);) {
        EACH_ADDRESS_IN (at, walk->lookup, low, high) {
            if (at->site != PROFILE_NONE)
                continue;
            if (scope == PROFILE_NONE)
                scope = APPEND(
                    walk->scopes, walk->scope_count,
                    (struct scope){*entry, outer, .symbol = outer == PROFILE_NONE ? &at->symbol : nullptr});
            walk->innermost[at - walk->lookup->addresses] = scope + 1;
        }
    }
    return scope;
}

/* Functions nest in one another whatever their addresses: contained procedures, lambdas, regions. */
static void walk_children(struct walk *walk, Dwarf_Die *parent, uint32_t scope, int depth)
{
    Dwarf_Die entry;
    if (depth > PROFILE_INLINE_LIMIT || dwarf_child(parent, &entry) != 0)
        return;
    do {
        uint32_t inner = PROFILE_NONE;
        switch (dwarf_tag(&entry)) {
        case DW_TAG_subprogram:
            if (dwarf_hasattr(&entry, DW_AT_low_pc) || dwarf_hasattr(&entry, DW_AT_ranges))
                inner = claim_addresses(walk, &entry, PROFILE_NONE);
            walk_children(walk, &entry, inner, depth + 1);
            break;
        case DW_TAG_inlined_subroutine:
            if (scope != PROFILE_NONE && (inner = claim_addresses(walk, &entry, scope)) != PROFILE_NONE)
                walk_children(walk, &entry, inner, depth + 1);
            break;
        default:
            walk_children(walk, &entry, scope, depth + 1);
        }
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

/* Returns PROFILE_NONE if a function on the way has no name. */
static uint32_t site_in_scope(struct walk *walk, uint32_t number, const char *file, uint32_t line)
{
    struct scope *scope = &walk->scopes[number];
    if (!scope->described) {
        scope->described = true;
        scope->function = describe_function(&walk->describer, &scope->entry, scope->symbol);
        scope->call_site = PROFILE_NONE;
        if (scope->outer != PROFILE_NONE) {
            Dwarf_Attribute attribute;
            Dwarf_Word call_line = 0;
            dwarf_formudata(dwarf_attr(&scope->entry, DW_AT_call_line, &attribute), &call_line);
            const char *call_file = describe_file_attribute(
                &walk->describer, dwarf_attr(&scope->entry, DW_AT_call_file, &attribute));
            scope->call_site = site_in_scope(walk, scope->outer, call_file, call_line);
        }
    }
    if (scope->function == PROFILE_NONE || (scope->outer != PROFILE_NONE && scope->call_site == PROFILE_NONE))
        return PROFILE_NONE;
    return builder_site(&walk->lookup->builder,
                        (struct profile_site){file, line, scope->function, scope->call_site});
}

static void name_address(struct walk *walk, Dwarf_Die *unit, struct lookup_address *at)
{
    struct lookup *lookup = walk->lookup;
    Dwarf_Line *line = dwarf_getsrc_die(unit, at->address);
    const char *file = describe_file(&walk->describer, unit, dwarf_linesrc(line, nullptr, nullptr));
    uint32_t scope = walk->innermost[at - lookup->addresses];
    int number = 0;
    dwarf_lineno(line, &number);
    if (scope)
        at->site = site_in_scope(walk, scope - 1, file, number);
    if (at->site == PROFILE_NONE && line && at->symbol.name)
        at->site = builder_site(
            &lookup->builder,
            (struct profile_site){file, number, lookup_plain_function(lookup, at), PROFILE_NONE});
    if (at->site != PROFILE_NONE)
        at->naming = NAMING_DEBUG;
}

/* With split DWARF, `unit` has the ranges and lines, and `entries` the rest. */
static void name_in_unit(struct walk *walk, Dwarf_CU *handle, Dwarf_Die *unit, uint8_t type)
{
    struct lookup *lookup = walk->lookup;
    bool walked = false;
    Dwarf_Addr base, low, high;
    for (ptrdiff_t offset = 0; next_range(unit, &offset, &base, &low, &high);) {
        EACH_ADDRESS_IN (at, lookup, low, high) {
            if (at->site != PROFILE_NONE)
                continue;
            if (!walked) {
                Dwarf_Die split = {};
                if (type == DW_UT_skeleton)
                    dwarf_cu_info(handle, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
                Dwarf_Die *entries = split.addr ? &split : unit;
                walk_children(walk, entries, PROFILE_NONE, 0);
                lookup->module->compiler = greater_text(
                    lookup->module->compiler, pool_text(&lookup->builder.texts, describe_compiler(entries)));
                walked = true;
            }
            name_address(walk, unit, at);
        }
    }
}

static void name_in_units(struct lookup *lookup, Dwarf *dwarf)
{
    struct walk walk = {
        .lookup = lookup, .describer.lookup = lookup, .innermost = NEW(uint32_t, lookup->count)};
    Dwarf_Die unit;
    uint8_t type;
    /* Not by .debug_aranges, which clang leaves out. */
    for (Dwarf_CU *handle = nullptr;
         dwarf_get_units(dwarf, handle, &handle, nullptr, &type, &unit, nullptr) == 0;)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            name_in_unit(&walk, handle, &unit, type);
    describer_free(&walk.describer);
    free(walk.scopes);
    free(walk.innermost);
}

/* `unpacked` may be opened, and must then outlast the result. */
static Dwarf *open_dwarf(Elf *elf, struct elf_file *unpacked)
{
    return elf ? dwarf_begin_elf(unpack_dwarf(unpacked, elf) ? unpacked->elf : elf, DWARF_C_READ, nullptr)
               : nullptr;
}

void debug_info_name_addresses(struct lookup *lookup)
{
    struct elf_file unpacked = {}, unpacked_supplement = {};
    Dwarf *dwarf = open_dwarf(lookup->with_dwarf, &unpacked);
    Dwarf *supplement = open_dwarf(lookup->supplement.elf, &unpacked_supplement);
    if (dwarf && supplement)
        dwarf_setalt(dwarf, supplement);
    if (dwarf && (supplement || !lookup->supplement.elf))
        name_in_units(lookup, dwarf);
    dwarf_end(dwarf);
    dwarf_end(supplement);
    elf_file_close(&unpacked);
    elf_file_close(&unpacked_supplement);
}
