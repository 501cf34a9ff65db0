#include "reducer/fold_idle.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "collector/wallclock/forms.h"
#include "database/intern.h"
#include "database/memory.h"

/* A program whose `main` spends this much of its time in one library, as an interpreter's does, lives there.
 */
#define HOME_SHARE 0.9
#define FRAMES_TO_MAIN 2
/* A process that spends this much of its time waiting for its children does little else. */
#define ATTENDING_SHARE 0.75

static const char *const thread_roots[] = {"libc[.-]*", "libpthread[.-]*", nullptr};
static const char *const plumbing[] = {"ld-*",    "\\[vdso\\]",   "libstdc++.*",
                                       "libc++*", "lib[at]san.*", nullptr};
/* They start programs, or pass their output on. */
static const char *const attendants[] = {"sh",   "bash",    "dash", "ksh*",    "zsh*", "*csh", "fish",
                                         "time", "timeout", "make", "xargs",   "tee",  "cat",  "tail",
                                         "grep", "sed",     "awk",  "[gm]awk", nullptr};

struct module {
    const char *path;
    bool is_libc, is_plumbing, is_executable, is_attendant;
    bool is_own;    /* the program's, and not a library's */
    double time;    /* of an executable's first threads */
    double entered; /* the share of a first thread's time for which `main` had called it */
};

struct path {
    struct module *module, *root; /* nullptr for what is no code */
    uint32_t executable_frames;
    bool has_own, has_foreign;
    double time; /* inclusive */
};

/* The processes of one executable in one slot. */
struct process {
    double time, asleep, reaping;
    bool is_parent;
};

struct survey {
    struct raw *raw;
    uint32_t waits;
    struct keymap module_numbers, process_numbers;
    struct module *modules;
    struct path *paths;
    struct process *processes;
    double program_time; /* of all executables but attendants */
};

#define FOR_EACH_WAIT(at, survey)                                                                            \
    for (struct raw_amounts * (at) = (survey)->raw->amounts;                                                 \
         (at) < (survey)->raw->amounts + (survey)->raw->amounts_count; (at)++)                               \
        if ((at)->form == (survey)->waits)

static bool is_named(const char *path, const char *const *globs)
{
    for (; *globs; globs++)
        if (fnmatch(*globs, basename(path), 0) == 0)
            return true;
    return false;
}

static void make_executable(struct module *module)
{
    module->is_executable = module->is_own = true;
    module->is_attendant = is_named(module->path, attendants);
}

/* One for each file, which a raw file may list more than once. */
static void find_modules(struct survey *survey)
{
    const struct raw *raw = survey->raw;
    struct text_pool texts = {};
    uint32_t *numbers = NEW(uint32_t, raw->module_count);
    for (size_t i = 0; i < raw->module_count; i++) {
        const char *path = raw->modules[i].path;
        keymap_add(&survey->module_numbers, (struct key){.a = (uintptr_t)pool_text(&texts, path)},
                   &numbers[i]);
        bool is_libc = is_named(path, thread_roots);
        survey->modules[numbers[i]] = (struct module){
            .path = path, .is_libc = is_libc, .is_plumbing = is_libc || is_named(path, plumbing)};
        /* Its first thread may have left no path. */
        if (strcmp(path, raw->program) == 0 && !survey->modules[numbers[i]].is_plumbing)
            make_executable(&survey->modules[numbers[i]]);
    }
    for (size_t i = 0; i < raw->context_count; i++) {
        const struct raw_context *context = &raw->contexts[i];
        struct module *module =
            context->module < raw->module_count ? &survey->modules[numbers[context->module]] : nullptr;
        bool is_root = context->parent == RAW_NO_PARENT;
        survey->paths[i] =
            (struct path){.module = module, .root = is_root ? module : survey->paths[context->parent].root};
        if (is_root && module && !module->is_plumbing && !module->is_executable)
            make_executable(module);
    }
    free(numbers);
    text_pool_free(&texts);
}

/* nullptr unless the path is one of a first thread. */
static struct process *process_at(struct survey *survey, uint32_t thread, uint32_t context)
{
    const struct module *root = survey->paths[context].root;
    if (!root || !root->is_executable)
        return nullptr;
    uint32_t number;
    keymap_add(&survey->process_numbers, (struct key){thread, (uintptr_t)root, 0}, &number);
    return &survey->processes[number];
}

static struct process *add_time(struct survey *survey, uint32_t thread, uint32_t context, double time)
{
    struct path *path = &survey->paths[context];
    struct process *process = process_at(survey, thread, context);
    path->time += time;
    if (process) {
        process->time += time;
        path->root->time += time;
        survey->program_time += path->root->is_attendant ? 0 : time;
    }
    return process;
}

static void add_times(struct survey *survey)
{
    const struct raw *raw = survey->raw;
    for (const struct raw_value *value = raw->values; value < raw->values + raw->value_count; value++)
        add_time(survey, value->thread, value->context, (double)value->cpu_time);
    FOR_EACH_WAIT(at, survey)
    {
        double asleep = (double)at->amounts[WAIT_BLOCKED];
        struct process *process = add_time(survey, at->thread, at->context, asleep);
        if (!process)
            continue;
        process->asleep += asleep;
        process->reaping += at->amounts[WAIT_REAPS] ? asleep : 0;
        process->is_parent |= at->amounts[WAIT_REAPS] != 0;
    }
    for (size_t i = raw->context_count; i-- > 0;)
        if (raw->contexts[i].parent != RAW_NO_PARENT)
            survey->paths[raw->contexts[i].parent].time += survey->paths[i].time;
}

static bool share_a_folder(const char *a, const char *b)
{
    ptrdiff_t length = basename(a) - a;
    return basename(b) - b == length && strncmp(a, b, (size_t)length) == 0;
}

/* The program's own libraries are the one that it lives in, and those that lie beside an executable. */
static void find_own_modules(struct survey *survey)
{
    static const struct path above_roots;
    for (size_t i = 0; i < survey->raw->context_count; i++) {
        uint32_t parent = survey->raw->contexts[i].parent;
        const struct path *above = parent == RAW_NO_PARENT ? &above_roots : &survey->paths[parent];
        struct path *path = &survey->paths[i];
        struct module *module = path->module;
        bool is_library = module && !module->is_executable && !module->is_plumbing;
        path->executable_frames = above->executable_frames + (module && module->is_executable);
        path->has_foreign = above->has_foreign || is_library;
        if (is_library && !above->has_foreign && path->executable_frames <= FRAMES_TO_MAIN && path->root &&
            path->root->time > 0)
            module->entered += path->time / path->root->time;
    }
    struct module *end = survey->modules + survey->module_numbers.count;
    for (struct module *module = survey->modules; module < end; module++) {
        if (module->is_plumbing || activity_of_module(module->path) != ACTIVITY_COMPUTE)
            continue;
        module->is_own |= module->entered >= HOME_SHARE;
        for (const struct module *other = survey->modules; other < end && !module->is_own; other++)
            module->is_own = other->is_executable && share_a_folder(other->path, module->path);
    }
    for (size_t i = 0; i < survey->raw->context_count; i++) {
        uint32_t parent = survey->raw->contexts[i].parent;
        struct path *path = &survey->paths[i];
        path->has_own = (path->module && path->module->is_own) ||
                        (parent != RAW_NO_PARENT && survey->paths[parent].has_own);
    }
}

static bool is_foreign(const struct path *path)
{
    return path->has_foreign && !path->has_own;
}

static bool is_attending(struct survey *survey, const struct raw_amounts *wait)
{
    const struct process *process = process_at(survey, wait->thread, wait->context);
    if (!process)
        return false;
    const struct module *executable = survey->paths[wait->context].root;
    if (executable->is_attendant && survey->program_time >= ATTENDING_SHARE * process->asleep)
        return true;
    if (wait->amounts[WAIT_REAPS])
        return process->reaping >= ATTENDING_SHARE * process->time;
    /* Such as a script that reads the program's output. If it hangs, it may be the cause. */
    return process->is_parent && !wait->amounts[WAIT_UNFINISHED] &&
           process->asleep >= ATTENDING_SHARE * process->time &&
           survey->program_time - executable->time >= ATTENDING_SHARE * process->asleep;
}

static void make_idle(uint64_t *amounts)
{
    amounts[WAIT_IDLE] = amounts[WAIT_BLOCKED];
    amounts[WAIT_BLOCKED] = amounts[WAIT_UNFINISHED] = amounts[WAIT_COUNT] = 0;
}

static bool is_idle(struct survey *survey, const struct raw_amounts *wait, bool slot_had_own_thread)
{
    const struct path *path = &survey->paths[wait->context];
    /* <blocked> and <truncated> do not show whose thread it is, so the way in which it began decides. */
    if (!path->root)
        return !slot_had_own_thread && !path->has_own;
    return path->root->is_libc ? is_foreign(path) : is_attending(survey, wait);
}

static void move_idle_time(struct survey *survey)
{
    bool *had_own_thread = NEW(bool, survey->raw->thread_count);
    FOR_EACH_WAIT(at, survey)
    had_own_thread[at->thread] |= at->amounts[WAIT_STARTS] && !is_foreign(&survey->paths[at->context]);
    FOR_EACH_WAIT(at, survey)
    if (is_idle(survey, at, had_own_thread[at->thread]))
        make_idle(at->amounts);
    free(had_own_thread);
}

void fold_idle(struct raw *raw, uint32_t waits)
{
    struct survey survey = {.raw = raw,
                            .waits = waits,
                            .modules = NEW(struct module, raw->module_count),
                            .paths = NEW(struct path, raw->context_count),
                            .processes = NEW(struct process, raw->value_count + raw->amounts_count)};
    find_modules(&survey);
    add_times(&survey);
    find_own_modules(&survey);
    move_idle_time(&survey);
    keymap_free(&survey.module_numbers);
    keymap_free(&survey.process_numbers);
    free(survey.modules);
    free(survey.paths);
    free(survey.processes);
}
