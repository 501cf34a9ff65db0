#include "collector/mpi/binding.h"

#include <errno.h>
#include <stdio.h>

#include "collector/probe.h"

#define BINDINGS_MAX 2048

const struct binding *bindings[FUNCTION_COUNT][SPELLING_COUNT];

/* Until then it is not known whether the process is measured. */
static bool has_started;

__attribute__((constructor)) static void start(void)
{
    has_started = true;
}

static void note_unknown(const void *target)
{
    const char *path = symbols_object_at(target).path ?: "", *slash = strrchr(path, '/');
    char note[256];
    snprintf(note, sizeof note, "calls to the MPI in %.100s are not counted: %s", slash ? slash + 1 : path,
             LOAD(&mpi.start) ? "the process uses another MPI too"
                              : "it has neither Open MPI's nor MPICH's ABI");
    ledger_note(note);
}

static struct binding resolve(unsigned function, enum spelling spelling, const char *symbol, uintptr_t caller)
{
    struct object user = symbols_object_at((const void *)caller);
    struct binding binding = {.start = user.start, .size = user.size, .target = symbols_find(&user, symbol)};
    /* mpi4py uses a twin wherever the name is defined, and we define it. */
    if (!binding.target && functions[function].is_large) {
        symbol = functions[--function].name + (spelling == SPELLED_MPI);
        binding.target = symbols_find(&user, symbol);
        binding.is_narrowed = true;
    }
    if (!binding.target)
        return binding;
    symbols_keep(binding.target);
    if (!process.pid)
        return binding;
    if (!(binding.is_known = library_recognise(symbol, binding.target))) {
        note_unknown(binding.target);
        return binding;
    }
    binding.is_counted = user.start != mpi.start || mpi.holds_fortran;
    binding.shown = symbols_find(&user, functions[function].name) ?: binding.target;
    return binding;
}

const struct binding *binding_make(unsigned function, enum spelling spelling, const char *symbol,
                                   uintptr_t caller, struct binding *spare)
{
    static struct binding kept[BINDINGS_MAX];
    static size_t kept_count;

    int saved_errno = errno;
    own_work++;
    *spare = resolve(function, spelling, symbol, caller);
    own_work--;
    errno = saved_errno;
    size_t place = spare->target && has_started ? ADD(&kept_count, 1) : BINDINGS_MAX;
    if (place >= BINDINGS_MAX)
        return spare;
    struct binding *binding = &kept[place];
    *binding = *spare;
    while (!REPLACE(&bindings[function][spelling], &binding->next, binding)) {
    }
    return binding;
}
