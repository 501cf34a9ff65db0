#include "reducer/names.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/vfs.h>

#include "common/util.h"
#include "database/memory.h"
#include "reducer/finder.h"
#include "reducer/listener.h"
#include "reducer/parallel.h"
#include "reducer/translate.h"

struct batch {
    enum name_scope scope;
    struct finder *finder;
    struct lookup *lookups; /* for each module */
};

/* Thousands of nodes must not all read a shared binary's debug information. */
static bool is_on_shared_storage(const char *path)
{
    static const uint32_t types[] = {
        0x00006969, /* NFS */
        0x0bd00bd0, /* Lustre */
        0x47504653, /* GPFS */
        0x19830326, /* BeeGFS */
        0x00c36400, /* CephFS */
        0xaad7aaea, /* PanFS */
    };
    struct statfs system;
    if (statfs(path, &system) < 0)
        return false;
    for (size_t i = 0; i < ARRAY_SIZE(types); i++)
        if ((uint32_t)system.f_type == types[i])
            return true;
    return false;
}

static int compare_addresses(const void *a, const void *b)
{
    return COMPARE(((const struct lookup_address *)a)->address, ((const struct lookup_address *)b)->address);
}

static void name_the_rest(struct lookup *lookup)
{
    const struct lookup_address *previous = nullptr;
    EACH_ADDRESS_IN (at, lookup, 0, UINT64_MAX) {
        if (at->site != PROFILE_NONE)
            continue;
        at->naming = at->symbol.name ? NAMING_SYMBOLS : lookup->binary.elf ? NAMING_UNWIND : NAMING_NONE;
        if (previous && at->symbol.name && at->symbol.name == previous->symbol.name)
            at->site = previous->site;
        else
            at->site =
                builder_site(&lookup->builder,
                             (struct profile_site){"", 0, lookup_plain_function(lookup, at), PROFILE_NONE});
        previous = at;
    }
}

static void run_lookup(void *argument, size_t module)
{
    const struct batch *batch = argument;
    struct lookup *lookup = &batch->lookups[module];
    if (!lookup->count)
        return;
    qsort(lookup->addresses, lookup->count, sizeof *lookup->addresses, compare_addresses);
    if (batch->scope != NAME_NODE_LOCAL || !is_on_shared_storage(lookup->module->path))
        finder_open_files(batch->finder, lookup);
    unwind_tables_find_starts(lookup);
    symbols_find(lookup);
    plt_name_stubs(lookup);
    debug_info_name_addresses(lookup);
    name_the_rest(lookup);
    elf_file_close(&lookup->binary);
    elf_file_close(&lookup->debug);
    elf_file_close(&lookup->supplement);
}

static void name_placeholder(struct builder *builder, struct profile_location *location)
{
    static const char *const names[] = {
        [FUNCTION_ANONYMOUS] = "<anonymous>", [FUNCTION_UNSAMPLED] = "<unsampled>",
        [FUNCTION_TRUNCATED] = "<truncated>", [FUNCTION_BLOCKED] = "<blocked>",
        [FUNCTION_OVERHEAD] = "<rankprof>",
    };
    uint32_t kind = location->address;
    uint32_t function = builder_function(
        builder, (struct profile_function){.name = names[kind], .module = PROFILE_NONE, .kind = kind});
    location->site = builder_site(builder, (struct profile_site){"", 0, function, PROFILE_NONE});
}

static struct lookup *prepare_lookups(struct builder *builder, enum name_scope scope)
{
    struct profile *profile = &builder->profile;
    struct lookup *lookups = NEW(struct lookup, profile->module_count);
    for (size_t i = 0; i < profile->module_count; i++) {
        builder_module(&lookups[i].builder, profile->modules[i]);
        lookups[i].module = lookups[i].builder.profile.modules;
    }
    for (uint32_t i = 0; i < profile->location_count; i++) {
        struct profile_location *location = &profile->locations[i];
        if (location->module == PROFILE_NONE && location->site == PROFILE_NONE)
            name_placeholder(builder, location);
        if (location->module != PROFILE_NONE && (scope == NAME_ALL || location->naming == NAMING_NONE))
            APPEND(lookups[location->module].addresses, lookups[location->module].count,
                   (struct lookup_address){location->address, i, location->address, .site = PROFILE_NONE});
    }
    return lookups;
}

static void adopt_names(struct builder *builder, uint32_t module, const struct lookup *lookup)
{
    struct translation translation;
    translation_begin(&translation, &lookup->builder.profile, builder);
    builder->profile.modules[module].problem = pool_text(&builder->texts, lookup->module->problem);
    for (const struct lookup_address *at = lookup->addresses; at < lookup->addresses + lookup->count; at++) {
        struct profile_location *location = &builder->profile.locations[at->location];
        if (at->naming >= location->naming) {
            location->site = translate_site(&translation, at->site);
            location->naming = at->naming;
        }
    }
    translation_end(&translation);
    if (*lookup->content_id)
        builder->profile.modules[module].build_id = pool_text(&builder->texts, lookup->content_id);
}

static void finish_lookup(struct lookup *lookup, const struct reducer_options *options,
                          struct text_pool *told)
{
    for (size_t i = 0; i < lookup->warning_count; i++) {
        size_t known = told->count;
        pool_text(told, lookup->warnings[i]);
        if (told->count > known)
            tell_warning(options, "%s", lookup->warnings[i]);
        free(lookup->warnings[i]);
    }
    free(lookup->warnings);
    free(lookup->addresses);
    builder_free(&lookup->builder);
}

void names_resolve(struct builder *builder, enum name_scope scope, const struct reducer_options *options)
{
    size_t count = builder->profile.module_count;
    tell_progress(options, "naming addresses", 0, 0);
    elf_version(EV_CURRENT);
    struct batch batch = {scope, finder_new(options), prepare_lookups(builder, scope)};
    parallel_for(count, options->debuginfod ? 1 : PARALLEL_LIMIT, run_lookup, &batch);
    struct text_pool told = {};
    for (size_t i = 0; i < count; i++) {
        if (batch.lookups[i].count)
            adopt_names(builder, i, &batch.lookups[i]);
        finish_lookup(&batch.lookups[i], options, &told);
    }
    text_pool_free(&told);
    finder_free(batch.finder);
    free(batch.lookups);
}

void names_describe_modules(struct profile *profile)
{
    bool *has_unnamed = NEW(bool, profile->module_count);
    for (size_t i = 0; i < profile->module_count; i++) {
        profile->modules[i].naming = NAMING_NONE;
        profile->modules[i].unoptimized = false;
    }
    for (size_t i = 0; i < profile->location_count; i++) {
        const struct profile_location *location = &profile->locations[i];
        if (location->module != PROFILE_NONE) {
            struct profile_module *module = &profile->modules[location->module];
            module->naming = MAX(module->naming, location->naming);
            has_unnamed[location->module] |= location->naming == NAMING_NONE;
        }
    }
    for (size_t i = 0; i < profile->function_count; i++)
        if (profile->functions[i].unoptimized && profile->functions[i].module != PROFILE_NONE)
            profile->modules[profile->functions[i].module].unoptimized = true;
    for (size_t i = 0; i < profile->module_count; i++)
        if (!has_unnamed[i])
            profile->modules[i].problem = "";
    free(has_unnamed);
}
