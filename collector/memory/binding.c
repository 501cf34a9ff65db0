#include "collector/memory/binding.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sys/mman.h>

#include "collector/memory/memory.h"
#include "collector/thread.h"

#define NAME(kind, symbol, ...) #symbol,
static const char *const names[] = {HEAP_FUNCTIONS(NAME)};

void *binding_functions[HEAP_FUNCTION_COUNT];
bool binding_bypasses_operators;

extern const Elf64_Ehdr __ehdr_start __attribute__((visibility("hidden")));
extern char __sanitizer_get_allocated_size[] __attribute__((weak, visibility("default")));

/* A bit for each function that this thread is looking up. */
static THREAD_LOCAL uint32_t sought;
static_assert(HEAP_FUNCTION_COUNT <= 32);

bool binding_is_sanitizers(void)
{
    return __sanitizer_get_allocated_size;
}

/* Before glibc 2.34 dlsym calls calloc, and manages without. */
static void *refuse(void)
{
    return nullptr;
}

static void *look_up(void *library, enum heap_function function)
{
    void *found = dlsym(library, names[function]);
    if (!found)
        dlerror();
    return found;
}

static bool is_ours(const void *function, const Elf64_Sym **symbol)
{
    Dl_info place;
    return dladdr1(function, &place, (void **)symbol, RTLD_DL_SYMENT) && place.dli_fbase == &__ehdr_start;
}

/* For code that bound to a wrapper before binding_complete, and whose C++ library is its private one. */
static void *look_in_every_library(enum heap_function function)
{
    for (const struct link_map *entry = _r_debug.r_map; entry; entry = entry->l_next) {
        void *library = *entry->l_name ? dlopen(entry->l_name, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
        void *found = library ? look_up(library, function) : nullptr;
        const Elf64_Sym *symbol;
        if (found && !is_ours(found, &symbol))
            return found;
        if (library)
            dlclose(library);
    }
    return nullptr;
}

static void *find(enum heap_function function, bool is_needed)
{
    /* A lookup frees the loader's last message, and so must not happen inside the free that does that,
     * nor inside the realloc with which dlerror words it. */
    if (function != FUNCTION_free)
        binding_next(FUNCTION_free);
    if (function != FUNCTION_free && function != FUNCTION_realloc)
        binding_next(FUNCTION_realloc);
    if (sought & 1U << function)
        return nullptr;
    int saved_errno = errno;
    sought |= 1U << function;
    own_work++;
    void *found = look_up(RTLD_NEXT, function);
    /* A program that refers to these weakly has taken our wrappers for libc's. */
    if (!found && is_needed && (function == FUNCTION_free_sized || function == FUNCTION_free_aligned_sized))
        found = binding_next(FUNCTION_free);
    if (!found && is_needed)
        found = look_in_every_library(function);
    own_work--;
    sought &= ~(1U << function);
    errno = saved_errno;
    if (found)
        STORE(&binding_functions[function], found);
    return found;
}

void *binding_find(enum heap_function function)
{
    if (binding_is_sanitizers())
        memory_stand_aside();
    return find(function, true) ?: (void *)refuse;
}

/* The segment that holds our symbols is the first. */
static bool protect_symbols(int extra)
{
    const Elf64_Phdr *segment = (const Elf64_Phdr *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
    while (segment->p_type != PT_LOAD)
        segment++;
    int usual =
        PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    return SYS(mprotect, &__ehdr_start, segment->p_memsz, usual | extra) == 0;
}

static void *module_of(enum heap_function function)
{
    Dl_info place = {};
    dladdr(LOAD(&binding_functions[function]), &place);
    return place.dli_fbase;
}

/* A C program, such as Python, can load C++ libraries that each have an operator new of their own. Ours would
 * take the place of them all, but the loader passes over a local symbol. */
static void withdraw_unbound(void)
{
    const Elf64_Sym *unwanted[HEAP_FUNCTION_COUNT];
    size_t count = 0;
    for (enum heap_function function = 0; function < HEAP_FUNCTION_COUNT; function++) {
        void *bound = LOAD(&binding_functions[function]) ? nullptr : look_up(RTLD_DEFAULT, function);
        count += bound && is_ours(bound, &unwanted[count]) && unwanted[count];
    }
    if (!count || !protect_symbols(PROT_WRITE))
        return;
    for (size_t i = 0; i < count; i++)
        ((Elf64_Sym *)unwanted[i])->st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
    protect_symbols(0);
}

void binding_complete(void)
{
    for (enum heap_function function = 0; function < HEAP_FUNCTION_COUNT; function++)
        if (!LOAD(&binding_functions[function]))
            find(function, false);
    withdraw_unbound();
    STORE(&binding_bypasses_operators, module_of(FUNCTION__Znwm) != module_of(FUNCTION_malloc));
}
