#include "collector/openmp/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

#include "collector/openmp/loaded.h"

#define RUNTIMES_MAX 16

/* A choice is one word, so that it needs no lock: a page of code, a question, and the answer's place. */
#define ANSWER_BITS 12
#define QUESTION_BITS 8
#define CHOICE_BITS 13
#define CHOICE_TRIES 16
/* The other questions are the numbers of the wrapped functions. */
#define WHICH_RUNTIME ((1 << QUESTION_BITS) - 1)

extern const struct next __start_rankprof_next[] __attribute__((visibility("hidden")));
extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

THREAD_LOCAL const void *runtime_client;

static uint64_t choices[1 << CHOICE_BITS];
static uintptr_t answers[1 << ANSWER_BITS];
static bool has_choices;

static uint64_t key_of(uintptr_t code, size_t question)
{
    return code / SYS_PAGE << QUESTION_BITS | question;
}

static uint64_t *choice_at(uint64_t key, unsigned attempt)
{
    return &choices[((key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CHOICE_BITS)) + attempt) %
                    ARRAY_SIZE(choices)];
}

/* 0 when it is not known. */
static uintptr_t recall(uint64_t key)
{
    for (unsigned attempt = 0; attempt < CHOICE_TRIES; attempt++) {
        uint64_t choice = LOAD(choice_at(key, attempt));
        if (!choice)
            break;
        if (choice >> ANSWER_BITS == key)
            return answers[choice % ARRAY_SIZE(answers)];
    }
    return 0;
}

static void remember(uint64_t key, uintptr_t answer)
{
    size_t place = 0;
    for (uintptr_t held = 0; !REPLACE(&answers[place], &held, answer) && held != answer; held = 0)
        if (++place == ARRAY_SIZE(answers))
            return;
    STORE(&has_choices, true);
    for (unsigned attempt = 0; attempt < CHOICE_TRIES; attempt++) {
        uint64_t held = 0;
        if (REPLACE(choice_at(key, attempt), &held, key << ANSWER_BITS | place) || held >> ANSWER_BITS == key)
            return;
    }
}

static void forget_choices(void)
{
    if (EXCHANGE(&has_choices, false))
        for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
            STORE(&choices[i], 0);
}

EXPORTED int dlclose(void *library)
{
    int result = NEXT(dlclose)(library);
    forget_choices();
    return result;
}

struct search {
    const char *name;
    uintptr_t caller;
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
    if (loaded_holds(&file, search->caller))
        search->client = file;
    void *function = loaded_is_ours(&file) ? nullptr : loaded_function(&file, search->name);
    if (function && search->count < RUNTIMES_MAX)
        search->runtimes[search->count++] = (struct runtime){file, function};
    return 0;
}

static bool is_wanted(void *search, const char *name, uintptr_t)
{
    return strcmp(name, ((struct search *)search)->name) == 0;
}

static int adopt_importer(struct dl_phdr_info *info, size_t, void *argument)
{
    struct search *search = argument;
    struct loaded file = loaded_describe(info);
    if (runtime_at(search, file.start) || !loaded_each_import(&file, is_wanted, search))
        return 0;
    search->client = file;
    return 1;
}

/* A function of the same family (GOMP, omp_ or __km) settles it, since a runtime has all or none of one. */
static bool note_binding(void *argument, const char *name, uintptr_t address)
{
    struct search *search = argument;
    const struct runtime *runtime = runtime_at(search, address);
    search->bound = runtime ?: search->bound;
    return runtime && strncmp(name, search->name, 4) == 0;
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
    if (!loaded_each_import(&search->client, is_wanted, search))
        dl_iterate_phdr(adopt_importer, search);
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
    void *function = dlsym(RTLD_NEXT, search->name);
    if (!function)
        dlerror();
    return runtime_at(search, (uintptr_t)function);
}

[[noreturn]] static void give_up(const char *name)
{
    static char complaint[] = "symbol lookup error: no OpenMP runtime is loaded; undefined symbol: ";
    struct iovec parts[] = {{complaint, sizeof complaint - 1}, {(char *)name, strlen(name)}, {"\n", 1}};
    SYS(writev, STDERR_FILENO, parts, ARRAY_SIZE(parts));
    _exit(127);
}

/* The best guide is where the loader has bound the caller's other OpenMP functions. Without any, all that
 * matters is that a file keeps to one runtime. */
__attribute__((noinline)) static void *choose(const char *name, uintptr_t caller)
{
    struct search search = {.name = name, .caller = caller};
    dl_iterate_phdr(examine, &search);
    if (!search.count)
        give_up(name);
    uint64_t key = key_of(search.client.start, WHICH_RUNTIME);
    const struct runtime *runtime = search.bound ?: runtime_at(&search, recall(key));
    if (!runtime)
        runtime = global_runtime(&search) ?: search.needed ?: search.runtimes;
    remember(key, runtime->file.start);
    return runtime->function;
}

void *runtime_bind(const struct next *next, const void *caller)
{
    uintptr_t code = (uintptr_t)caller;
    if (code >= (uintptr_t)__ehdr_start && code < (uintptr_t)__etext)
        code = (uintptr_t)runtime_client;
    uint64_t key = key_of(code, (size_t)(next - __start_rankprof_next));
    void *function = (void *)recall(key);
    if (!function) {
        int saved_errno = errno;
        function = choose(next->name, code);
        remember(key, (uintptr_t)function);
        errno = saved_errno;
    }
    return function;
}
