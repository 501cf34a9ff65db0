#include "reducer/dwarf_function.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

#include "database/memory.h"
#include "reducer/readable.h"

#define ORIGIN_LIMIT 8
#define NESTING_LIMIT 64

static const char *text_of(Dwarf_Die *entry, unsigned attribute_name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, attribute_name, &attribute));
}

/* Removes "." and "..", so that all units spell a shared header alike. */
static void clean_path(char *path)
{
    char *start = path + (*path == '/'), *end = start, *floor = start;
    for (const char *part = start; *part; part += strspn(part, "/")) {
        size_t length = strcspn(part, "/");
        bool up = length == 2 && strncmp(part, "..", 2) == 0;
        if (up && end > floor) {
            end = memrchr(floor, '/', end - floor) ?: floor;
        } else if (length && !(length == 1 && *part == '.')) {
            if (end > start)
                *end++ = '/';
            end = (char *)memmove(end, part, length) + length;
            floor = up ? end : floor;
        }
        part += length;
    }
    *end = '\0';
}

const char *describe_file(struct describer *describer, Dwarf_Die *unit, const char *file)
{
    uint32_t number;
    if (!file)
        return "";
    if (keymap_add(&describer->file_keys, (struct key){(uintptr_t)file, (uintptr_t)unit->addr, 0}, &number)) {
        const char *folder = text_of(unit, DW_AT_comp_dir);
        /* libdw has already put the folder before some names, which shows when it is relative too. */
        bool complete = *file == '/' || !folder || !*folder ||
                        (strncmp(file, folder, strlen(folder)) == 0 && file[strlen(folder)] == '/');
        char *path = complete ? memory_format("%s", file) : memory_format("%s/%s", folder, file);
        clean_path(path);
        APPEND(describer->files, describer->file_count, pool_text(&describer->lookup->builder.texts, path));
        free(path);
    }
    return describer->files[number];
}

const char *describe_file_attribute(struct describer *describer, Dwarf_Attribute *attribute)
{
    Dwarf_Word index;
    Dwarf_Half version;
    Dwarf_Die unit;
    Dwarf_Files *files;
    /* The number is one of the unit that holds the attribute, which need not be the entry's own. */
    if (dwarf_formudata(attribute, &index) != 0 ||
        !dwarf_cu_die(attribute->cu, &unit, &version, nullptr, nullptr, nullptr, nullptr, nullptr) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
        return "";
    return describe_file(describer, &unit, dwarf_filesrc(files, index, nullptr, nullptr));
}

const char *describe_compiler(Dwarf_Die *entry)
{
    Dwarf_Die unit;
    return text_of(dwarf_diecu(entry, &unit, nullptr, nullptr), DW_AT_producer) ?: "";
}

/* GCC records its options by default; other compilers only when asked, and are not guessed at. */
static bool is_unoptimized(const char *compiler)
{
    const char *last = nullptr;
    for (const char *option = compiler; (option = strstr(option, " -O")); option++)
        last = option;
    if (last)
        return last[3] == '0';
    return strncmp(compiler, "GNU ", 4) == 0 && strstr(compiler, " -");
}

static Dwarf_Die follow(Dwarf_Die entry, unsigned reference)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    for (int i = 0; i < ORIGIN_LIMIT && dwarf_formref_die(dwarf_attr(&entry, reference, &attribute), &target);
         i++)
        entry = target;
    return entry;
}

/* Entries have no link to their parents, but each lies between its ancestor and that one's sibling. */
static bool step_towards(Dwarf_Die *at, const Dwarf_Die *target)
{
    Dwarf_Die next;
    if (dwarf_child(at, at) != 0)
        return false;
    while (at->addr < target->addr && dwarf_siblingof(at, &next) == 0 && next.addr <= target->addr)
        *at = next;
    return at->addr < target->addr;
}

/* Outermost first, without the unit. Returns their number. */
static int scopes_around(Dwarf_Die *declaration, Dwarf_Die scopes[NESTING_LIMIT])
{
    Dwarf_Die scope;
    int count = 0;
    bool inside = dwarf_diecu(declaration, &scope, nullptr, nullptr);
    while (inside && count < NESTING_LIMIT && step_towards(&scope, declaration))
        scopes[count++] = scope;
    return count;
}

static char *qualified_name(Dwarf_Die *declaration, const char *name)
{
    char *prefix = memory_format("%s", "");
    Dwarf_Die scopes[NESTING_LIMIT];
    for (int i = 0, count = scopes_around(declaration, scopes); i < count; i++) {
        const char *part = dwarf_diename(&scopes[i]);
        if (part) {
            char *longer = memory_format("%s%s::", prefix, part);
            free(prefix);
            prefix = longer;
        }
    }
    char *qualified = memory_format("%s%s", prefix, name);
    readable_shorten(qualified);
    free(prefix);
    return qualified;
}

static bool is_fortran(int language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

static bool is_c(int language)
{
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

/* A function's inlined copies have no symbol, so one that has any must do without it too. */
static char *name_function(Dwarf_Die *entry, Dwarf_Die *origin, const struct symbol *symbol)
{
    Dwarf_Die declaration = follow(*origin, DW_AT_specification), unit;
    int language = dwarf_srclang(dwarf_diecu(&declaration, &unit, nullptr, nullptr));
    const char *name = text_of(entry, DW_AT_name);
    const char *linkage = text_of(entry, DW_AT_linkage_name) ?: text_of(entry, DW_AT_MIPS_linkage_name);
    bool was_made_up = name && strstr(name, OUTLINED_MARK);
    if (is_fortran(language) && name && !was_made_up)
        return qualified_name(&declaration, name);
    if (linkage && strncmp(linkage, "_Z", 2) == 0)
        return readable_name(linkage, false);
    if (symbol && symbol->name && (symbol->exported || !name || !dwarf_hasattr(origin, DW_AT_inline)))
        return readable_name(symbol->name, is_fortran(language));
    if (!name)
        return nullptr;
    return was_made_up || is_c(language) ? readable_name(name, is_fortran(language))
                                         : qualified_name(&declaration, name);
}

/* Outlined regions and assembly declare no place; that of their first instruction serves. */
static void place_by_code(struct describer *describer, Dwarf_Die *entry, struct profile_function *function)
{
    Dwarf_Addr base, start, end;
    Dwarf_Die unit;
    int number;
    if (dwarf_ranges(entry, 0, &base, &start, &end) <= 0)
        return;
    Dwarf_Line *line = dwarf_getsrc_die(dwarf_diecu(entry, &unit, nullptr, nullptr), start);
    if (dwarf_lineno(line, &number) == 0) {
        function->file = describe_file(describer, &unit, dwarf_linesrc(line, nullptr, nullptr));
        function->line = number;
    }
}

/* GCC gives a lambda no file, but the class or function around it has one. */
static const char *file_around(struct describer *describer, Dwarf_Die *origin)
{
    Dwarf_Die declaration = follow(*origin, DW_AT_specification), scopes[NESTING_LIMIT];
    Dwarf_Attribute attribute;
    for (int i = scopes_around(&declaration, scopes); i-- > 0;)
        if (dwarf_tag(&scopes[i]) != DW_TAG_namespace &&
            dwarf_attr_integrate(&scopes[i], DW_AT_decl_file, &attribute))
            return describe_file_attribute(describer, &attribute);
    return "";
}

static uint32_t add_function(struct describer *describer, Dwarf_Die *entry, Dwarf_Die *origin,
                             const struct symbol *symbol)
{
    char *name = name_function(entry, origin, symbol);
    if (!name)
        return PROFILE_NONE;
    Dwarf_Attribute attribute;
    int line = 0;
    dwarf_decl_line(origin, &line);
    struct profile_function function = {
        .name = name,
        .file = describe_file_attribute(describer, dwarf_attr_integrate(origin, DW_AT_decl_file, &attribute)),
        .line = line,
        .unoptimized = symbol && is_unoptimized(describe_compiler(entry)),
    };
    if (!*function.file && symbol)
        place_by_code(describer, entry, &function);
    if (!*function.file)
        function.file = file_around(describer, origin);
    uint32_t row = builder_function(&describer->lookup->builder, function);
    free(name);
    return row;
}

uint32_t describe_function(struct describer *describer, Dwarf_Die *entry, const struct symbol *symbol)
{
    Dwarf_Die origin = follow(*entry, DW_AT_abstract_origin);
    uint32_t number;
    if (keymap_add(&describer->function_keys, (struct key){(uintptr_t)origin.addr, symbol != nullptr, 0},
                   &number))
        APPEND(describer->functions, describer->function_count,
               add_function(describer, entry, &origin, symbol));
    return describer->functions[number];
}

void describer_free(struct describer *describer)
{
    keymap_free(&describer->file_keys);
    keymap_free(&describer->function_keys);
    free(describer->files);
    free(describer->functions);
}
