/* The naming of one module's addresses, as it passes through its stages. Each lookup has a builder
 * of its own, so that several can run at once. */
#pragma once

#include "database/builder.h"
#include "reducer/elf_file.h"

struct lookup_address {
    uint64_t address;
    uint32_t location; /* the caller's row */

    uint64_t function_start; /* by the unwind tables, or else the address itself */
    struct symbol {
        const char *name; /* as in the file, or nullptr */
        uint64_t start;
        bool exported;
    } symbol;

    uint32_t site; /* in the lookup's builder, or PROFILE_NONE */
    enum naming naming;
};

struct lookup {
    struct builder builder; /* its only module is the one to be named */
    struct profile_module *module;
    struct lookup_address *addresses; /* ascending */
    size_t count;

    /* Any may be closed. All are of the build that ran. */
    struct elf_file binary, debug;
    struct elf_file supplement; /* the DWARF that dwz moved out, to share it among a package's files */
    Elf *with_dwarf;            /* the binary or the debug file; nullptr if neither has any that is whole */
    bool is_fortran;            /* it links a Fortran runtime */

    char content_id[BUILD_ID_TEXT_SIZE]; /* of a module with no build id, once it is known */

    char **warnings;
    size_t warning_count;
};

/* The first address that is not below `address`, or the end. */
struct lookup_address *lookup_from(const struct lookup *lookup, uint64_t address);

#define EACH_ADDRESS_IN(at, lookup, low, high)                                                               \
    for (struct lookup_address * (at) = lookup_from(lookup, low);                                            \
         (at) < (lookup)->addresses + (lookup)->count && (at)->address < (high); (at)++)

/* The function of an address by its symbol, or else "module+0xSTART". */
uint32_t lookup_plain_function(struct lookup *lookup, const struct lookup_address *at);

/* The stages, in order. */
void unwind_tables_find_starts(struct lookup *lookup);
void symbols_find(struct lookup *lookup);
void plt_name_stubs(struct lookup *lookup);
void debug_info_name_addresses(struct lookup *lookup);
