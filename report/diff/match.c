#include "report/diff/match.h"

#include <string.h>

#include "report/filters.h"
#include "report/keys.h"
#include "report/work.h"

/* Of the functions that have one name. */
struct namesakes {
    uint32_t count[SIDE_COUNT];
    bool lack_file;
};

struct matcher {
    struct pool *pool;
    struct scope *const *scopes;
    const struct query *query;
    struct keys names, words, functions, paths;
    struct namesakes *namesakes; /* for each of names */
    size_t name_count;
    struct matching matching;
};

/* What stays of a module's name from one build to the next. The program may even be renamed. */
static const char *module_stem(struct pool *pool, const struct scope *scope, const char *name)
{
    if (!strcmp(name, text_basename(scope->step->program)))
        return "";
    const char *suffix = strstr(name, ".so");
    return suffix ? pool_printf(pool, "%.*s", (int)(suffix - name), name) : name;
}

static bool has_build(const struct profile *profile, const struct profile_module *module)
{
    for (const struct profile_module *other = profile->modules;
         other < profile->modules + profile->module_count; other++)
        if (*module->build_id ? !strcmp(module->build_id, other->build_id)
                              : !strcmp(module->name, other->name) && module->file_size == other->file_size &&
                                    module->file_mtime == other->file_mtime)
            return true;
    return false;
}

static struct namesakes *namesakes_of(struct matcher *matcher, const struct profile_function *function)
{
    uint32_t number = keys_number(&matcher->names, (struct key){.text = called_name(function)});
    if (number == matcher->name_count)
        *POOL_APPEND(matcher->pool, matcher->namesakes, matcher->name_count) = (struct namesakes){};
    return &matcher->namesakes[number];
}

static void count_namesakes(struct matcher *matcher, enum side side)
{
    const struct profile *profile = matcher->scopes[side]->profile;
    for (size_t i = 0; i < profile->function_count; i++) {
        struct namesakes *namesakes = namesakes_of(matcher, &profile->functions[i]);
        namesakes->count[side]++;
        namesakes->lack_file |= !*profile->functions[i].file;
    }
}

static uint32_t word_number(struct matcher *matcher, const char *word)
{
    return 1 + keys_number(&matcher->words, (struct key){.text = word});
}

/* A name alone, so that a function may move to another file or library; but namesakes are kept apart. */
static struct key function_key(struct matcher *matcher, enum side side,
                               const struct profile_function *function, bool *blurred)
{
    const struct scope *scope = matcher->scopes[side];
    const char *module = module_name(scope->profile, function), *offset = strrchr(function->name, '+');
    if (function->kind == FUNCTION_UNNAMED && function->module != PROFILE_NONE && offset) {
        *blurred = !has_build(matcher->scopes[!side]->profile, &scope->profile->modules[function->module]);
        return (struct key){*blurred ? nullptr : offset,
                            {word_number(matcher, module_stem(matcher->pool, scope, module))}};
    }
    const struct namesakes *namesakes = namesakes_of(matcher, function);
    if (namesakes->count[BEFORE] < 2 && namesakes->count[AFTER] < 2)
        return (struct key){.text = called_name(function)};
    return (struct key){called_name(function),
                        {word_number(matcher, module_stem(matcher->pool, scope, module)),
                         namesakes->lack_file ? 0 : word_number(matcher, text_basename(function->file))}};
}

static bool is_wanted(const struct query *query, const struct profile *profile,
                      const struct profile_function *function)
{
    if (query->function && !filter_matches_function(query->function, function->name, false))
        return false;
    return !query->module || (function->module != PROFILE_NONE &&
                              filter_matches_module(query->module, &profile->modules[function->module]));
}

static uint32_t match_function(struct matcher *matcher, enum side side,
                               const struct profile_function *function)
{
    const struct profile *profile = matcher->scopes[side]->profile;
    struct matching *matching = &matcher->matching;
    bool blurred = false;
    uint32_t number = keys_number(&matcher->functions, function_key(matcher, side, function, &blurred));
    if (number == matching->function_count)
        *POOL_APPEND(matcher->pool, matching->functions, matching->function_count) =
            (struct matched_function){};
    const char *module = module_name(profile, function);
    matching->functions[number] = (struct matched_function){
        .name = blurred ? pool_printf(matcher->pool, "<unnamed code in %s>", module) : called_name(function),
        .module = module,
        .file = function->file,
        .line = function->line,
        .wanted = matching->functions[number].wanted || is_wanted(matcher->query, profile, function),
        .blurred = blurred,
    };
    return number;
}

static uint32_t match_path(struct matcher *matcher, uint32_t parent, uint32_t function)
{
    struct matching *matching = &matcher->matching;
    if (parent < matching->path_count && matching->paths[parent].function == function &&
        matching->functions[function].blurred)
        return parent;
    uint32_t number = keys_number(&matcher->paths, (struct key){.numbers = {parent, function}});
    if (number == matching->path_count)
        *POOL_APPEND(matcher->pool, matching->paths, matching->path_count) =
            (struct matched_path){parent, function};
    return number;
}

/* The frames that start a program differ between C libraries, so no path begins with them. One that has an
 * amount of its own is a path by itself. */
static void match_contexts(struct matcher *matcher, enum side side, bool inside_calls)
{
    const struct scope *scope = matcher->scopes[side];
    const struct profile *profile = scope->profile;
    const struct work *work = work_of_contexts(scope->pool, profile);
    uint32_t *path = matcher->matching.path_of_context[side] =
        POOL_NEW(matcher->pool, uint32_t, profile->context_count);
    uint32_t *matched = POOL_NEW(scope->pool, uint32_t, profile->function_count); /* plus one */
    bool *starts = POOL_NEW(scope->pool, bool, profile->context_count);
    for (uint32_t i = 0; i < profile->context_count; i++) {
        uint32_t parent = profile->contexts[i].parent, function = profile->contexts[i].function;
        bool is_first = parent == PROFILE_NONE || starts[parent];
        starts[i] = is_first && is_start_context(profile, i);
        path[i] = PROFILE_NONE;
        if ((starts[i] ? scope->exclusive[i] : scope->inclusive[i]) == 0)
            continue;
        if (!is_first && !inside_calls && work[i].charged != i) {
            path[i] = path[parent];
            continue;
        }
        if (!matched[function])
            matched[function] = 1 + match_function(matcher, side, &profile->functions[function]);
        path[i] = match_path(matcher, is_first ? PROFILE_NONE : path[parent], matched[function] - 1);
    }
}

struct matching match_profiles(struct pool *pool, struct scope *const scopes[SIDE_COUNT],
                               const struct query *query, bool inside_calls)
{
    struct keys none = {.pool = pool};
    struct matcher matcher = {pool, scopes, query, none, none, none, .paths = none};
    count_namesakes(&matcher, BEFORE);
    count_namesakes(&matcher, AFTER);
    match_contexts(&matcher, BEFORE, inside_calls);
    match_contexts(&matcher, AFTER, inside_calls);
    return matcher.matching;
}
