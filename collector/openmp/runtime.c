#include "collector/openmp/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "collector/openmp/choices.h"
#include "collector/openmp/loaded.h"
#include "collector/thread.h"

#define RUNTIMES_MAX 16

/* The other questions are the numbers of the wrapped functions. */
#define WHICH_RUNTIME (CHOICE_QUESTIONS - 1)
#define NO_FUNCTION 1

extern const struct next __start_rankprof_next[] __attribute__((visibility("hidden")));
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

THREAD_LOCAL const void *runtime_client;

struct search {
    const char *name, *version;
    uintptr_t caller;
    uintptr_t first; /* what the name meant when the process started, or 0 */
    struct loaded client;
    size_t count;
    struct runtime {
        struct loaded file;
        void *function;
    } runtimes[RUNTIMES_MAX]; /* the files that define the name */
    const struct runtime *bound, *needed;
};

static const struct runtime *runtime_at(const struct search *search, uintptr_t address)
{
    for (size_t i = 0; i < search->count; i++)
        if (loaded_holds(&search->runtimes[i].file, address))
            return &search->runtimes[i];
    return nullptr;
}

static int survey(struct dl_phdr_info *info, size_t, void *argument)
{
    struct search *search = argument;
    struct loaded file = loaded_describe(info);
    if (!search->client.end && loaded_holds(&file, search->caller))
        search->client = file;
    void *function = loaded_is_ours(&file) ? nullptr : loaded_function(&file, search->name, search->version);
    if (function && search->count < RUNTIMES_MAX)
        search->runtimes[search->count++] = (struct runtime){file, function};
    return 0;
}

static bool note_version(void *argument, const struct import *import)
{
    struct search *search = argument;
    if (strcmp(import->name, search->name) != 0)
        return false;
    search->version = loaded_version_of(&search->client, import);
    return true;
}

static int adopt_importer(struct dl_phdr_info *info, size_t, void *argument)
{
    struct search *search = argument;
    search->client = loaded_describe(info);
    return loaded_each_import(&search->client, note_version, search);
}

/* A function of the same family (GOMP, omp_ or __km) settles it, since a runtime has all or none of one. */
static bool note_binding(void *argument, const struct import *import)
{
    struct search *search = argument;
    const struct runtime *runtime = runtime_at(search, import->address);
    search->bound = runtime ?: search->bound;
    return runtime && strncmp(import->name, search->name, 4) == 0;
}

/* It runs in a callback for the loader's lock, which keeps the files loaded. */
static int examine(struct dl_phdr_info *, size_t, void *argument)
{
    struct search *search = argument;
    dl_iterate_phdr(survey, search);
    search->bound = search->count == 1 ? search->runtimes : runtime_at(search, search->caller);
    if (search->bound)
        return 1;
    /* The call was the last thing that a function did, and returns to that one's caller. */
    if (!loaded_each_import(&search->client, note_version, search))
        dl_iterate_phdr(adopt_importer, search);
    search->count = 0;
    dl_iterate_phdr(survey, search);
    if ((search->bound = runtime_at(search, search->first)))
        return 1;
    loaded_each_import(&search->client, note_binding, search);
    for (size_t i = search->count; i-- > 0;)
        if (loaded_needs(&search->client, &search->runtimes[i].file))
            search->needed = &search->runtimes[i];
    return 1;
}

/* The loader prefers one that came with RTLD_GLOBAL, and only it knows which did. A worker must not ask. */
static const struct runtime *global_runtime(const struct search *search)
{
    if (SYS(gettid) != SYS(getpid))
        return nullptr;
    own_work++;
    void *function = dlsym(RTLD_NEXT, search->name);
    if (!function)
        dlerror();
    own_work--;
    return runtime_at(search, (uintptr_t)function);
}

[[noreturn]] static void give_up(const char *name)
{
    static char complaint[] = "symbol lookup error: no OpenMP runtime is loaded; undefined symbol: ";
    struct iovec parts[] = {{complaint, sizeof complaint - 1}, {(char *)name, strlen(name)}, {"\n", 1}};
    SYS(writev, STDERR_FILENO, parts, ARRAY_SIZE(parts));
    _exit(127);
}

/* What was there at the start comes first, if it has the version. Then the best guide is where the loader has
 * bound the caller's other OpenMP functions. Without any, all that matters is that a file keeps to one
 * runtime. */
__attribute__((noinline)) static void *choose(const struct next *next, uintptr_t caller)
{
    struct search search = {.name = next->name, .caller = caller, .first = (uintptr_t)LOAD(&next->function)};
    dl_iterate_phdr(examine, &search);
    if (!search.count)
        give_up(next->name);
    uint64_t key = choice_key(search.client.start, WHICH_RUNTIME);
    const struct runtime *runtime = search.bound ?: runtime_at(&search, choice_recall(key));
    if (!runtime)
        runtime = global_runtime(&search) ?: search.needed ?: search.runtimes;
    choice_remember(key, runtime->file.start);
    return runtime->function;
}

static size_t question_of(const struct next *next)
{
    return (size_t)(next - __start_rankprof_next);
}

void *runtime_function(const struct next *next, const void *caller)
{
    uintptr_t code = (uintptr_t)caller;
    if (code >= (uintptr_t)__ehdr_start && code < (uintptr_t)__etext)
        code = (uintptr_t)runtime_client;
    uint64_t key = choice_key(code, question_of(next));
    void *function = (void *)choice_recall(key);
    if (!function) {
        int saved_errno = errno;
        function = choose(next, code);
        choice_remember(key, (uintptr_t)function);
        errno = saved_errno;
    }
    return function;
}

__attribute__((noinline)) static uintptr_t find_sibling(const char *name, uintptr_t function)
{
    struct search search = {.name = name, .caller = function};
    dl_iterate_phdr(survey, &search);
    const struct runtime *runtime = runtime_at(&search, function);
    return runtime ? (uintptr_t)runtime->function : NO_FUNCTION;
}

void *runtime_sibling(const struct next *next, const void *function)
{
    uint64_t key = choice_key((uintptr_t)function, question_of(next));
    uintptr_t sibling = choice_recall(key);
    if (!sibling)
        choice_remember(key, sibling = find_sibling(next->name, (uintptr_t)function));
    return sibling == NO_FUNCTION ? nullptr : (void *)sibling;
}
