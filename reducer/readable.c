#include "reducer/readable.h"

#include <ctype.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#ifdef HAVE_LIBIBERTY_DEMANGLE_H
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

#include "database/intern.h"
#include "database/memory.h"

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz_" DIGITS

/* Whether all from a full stop on is a run of ".cold", ".part.0", ".3" and their like. */
static bool is_clone_suffix(const char *suffix)
{
    static const char *const words[] = {"cold", "part",       "isra",  "constprop", "lto_priv",
                                        "llvm", "localalias", "clone", "__uniq",    "specialized"};
    while (*suffix == '.') {
        size_t length = strcspn(++suffix, ".");
        bool known = length && strspn(suffix, DIGITS) == length;
        for (size_t i = 0; !known && i < ARRAY_SIZE(words); i++)
            known = strlen(words[i]) == length && strncmp(suffix, words[i], length) == 0;
        if (!known)
            return false;
        suffix += length;
    }
    return true;
}

static char *qualify(const char *module, const char *separator, const char *procedure,
                     size_t procedure_length)
{
    return memory_format("%.*s::%.*s", (int)(separator - module), module, (int)procedure_length, procedure);
}

/* Returns nullptr for what is not Fortran. */
static char *demangle_fortran(const char *name, bool in_fortran)
{
    const char *mark = strstr(name, "_MOD_");
    size_t length = strlen(name);
    if (mark && strncmp(name, "__", 2) == 0 && mark > name + 2 &&
        name + strspn(name, LOWER_CASE ".") == mark + 1) /* GNU */
        return qualify(name + 2, mark, mark + 5, strlen(mark + 5));
    if (strncmp(name, "_QM", 3) == 0 && (mark = strchr(name, 'P'))) /* Flang */
        return qualify(name + 3, mark, mark + 1, strlen(mark + 1));
    if (strncmp(name, "_QP", 3) == 0)
        return memory_format("%s", name + 3);
    if (strcmp(name, "MAIN__") == 0)
        return memory_format("MAIN");
    if (!islower((unsigned char)*name) || name[length - 1] != '_' || strspn(name, LOWER_CASE) != length)
        return nullptr;
    if ((mark = strstr(name, "_mp_")) && mark + 5 < name + length) /* Intel */
        return qualify(name, mark, mark + 4, strlen(mark + 4) - 1);
    return in_fortran ? memory_format("%.*s", (int)length - 1, name) : nullptr;
}

void readable_shorten(char *name)
{
    const size_t ending = sizeof "...#01234567" - 1;
    size_t length = strlen(name);
    if (length > NAME_LIMIT)
        snprintf(name + bytes_within(name, length, NAME_LIMIT - ending), ending + 1, "...#%08x",
                 libdeflate_crc32(0, name, length));
}

char *readable_name(const char *symbol, bool in_fortran)
{
    char *base = memory_check(strndup(symbol, strcspn(symbol, "@")));
    char *outlined = strstr(base, OUTLINED_MARK), *stop = *base ? strchr(base + 1, '.') : nullptr;
    while (stop && !is_clone_suffix(stop))
        stop = strchr(stop + 1, '.');
    const char *region = outlined ? symbol + (outlined - base) : "";
    size_t region_length =
        outlined ? strlen(OUTLINED_MARK) + strspn(region + strlen(OUTLINED_MARK), DIGITS) : 0;
    if (stop)
        *stop = '\0';
    if (outlined)
        *outlined = '\0';

    char *demangled = cplus_demangle_v3(base, DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP)
                          ?: demangle_fortran(base, in_fortran);
    char *name = memory_format("%s%.*s", demangled ?: base, (int)region_length, region);
    readable_shorten(name);
    free(demangled);
    free(base);
    return name;
}
