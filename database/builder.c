#include "database/builder.h"

#include <stdlib.h>
#include <string.h>

#include "database/memory.h"
#include "database/schema.h"

uint32_t builder_metric(struct builder *builder, const char *name, const char *unit)
{
    struct profile_metric metric = {pool_text(&builder->texts, name), pool_text(&builder->texts, unit)};
    uint32_t row;
    if (keymap_add(&builder->metrics, (struct key){(uintptr_t)metric.name, (uintptr_t)metric.unit, 0}, &row))
        APPEND(builder->profile.metrics, builder->profile.metric_count, metric);
    return row;
}

uint32_t builder_quantity(struct builder *builder, struct profile_quantity quantity)
{
    schema_keep_texts(TABLE_QUANTITIES, &quantity, &builder->texts);
    struct key key = {(uintptr_t)quantity.ledger, (uintptr_t)quantity.name, (uintptr_t)quantity.unit};
    uint32_t row;
    if (keymap_add(&builder->quantities, key, &row))
        APPEND(builder->profile.quantities, builder->profile.quantity_count, quantity);
    return row;
}

uint32_t builder_subject(struct builder *builder, const char *name)
{
    struct profile_subject subject = {pool_text(&builder->texts, name)};
    uint32_t row;
    if (keymap_add(&builder->subjects, (struct key){(uintptr_t)subject.name, 0, 0}, &row))
        APPEND(builder->profile.subjects, builder->profile.subject_count, subject);
    return row;
}

void builder_add_cpu_time(struct builder *builder)
{
    builder_metric(builder, "cpu_time", "ns");
}

/* Gives the same whichever came first. */
static void combine_modules(struct profile_module *kept, const struct profile_module *other)
{
    if (strcmp(other->path, kept->path) < 0)
        kept->path = other->path;
    /* The oldest copy is nearest to the time of the build. Less one, an unknown time comes last. */
    if ((COMPARE(other->file_mtime - 1, kept->file_mtime - 1) ?: COMPARE(other->file_size, kept->file_size)) <
        0) {
        kept->file_mtime = other->file_mtime;
        kept->file_size = other->file_size;
    }
    kept->problem = greater_text(kept->problem, other->problem);
    kept->compiler = greater_text(kept->compiler, other->compiler);
}

static struct key key_of_file(const struct profile_module *module)
{
    return (struct key){(uintptr_t)module->path, module->file_size, module->file_mtime};
}

static const char **id_of_file(struct builder *builder, const struct profile_module *module)
{
    uint32_t row;
    if (keymap_add(&builder->files, key_of_file(module), &row))
        APPEND(builder->file_ids, builder->file_count, module->build_id);
    return &builder->file_ids[row];
}

void builder_identify(struct builder *builder, struct profile_module module)
{
    schema_keep_texts(TABLE_MODULES, &module, &builder->texts);
    *id_of_file(builder, &module) = module.build_id;
}

uint32_t builder_module(struct builder *builder, struct profile_module module)
{
    module.name = basename(module.path);
    schema_keep_texts(TABLE_MODULES, &module, &builder->texts);
    if (!*module.build_id)
        module.build_id = *id_of_file(builder, &module);
    struct key key = *module.build_id ? (struct key){(uintptr_t)module.build_id, (uintptr_t)module.name, 0}
                                      : key_of_file(&module);
    uint32_t row;
    if (keymap_add(&builder->modules, key, &row))
        APPEND(builder->profile.modules, builder->profile.module_count, module);
    else
        combine_modules(&builder->profile.modules[row], &module);
    return row;
}

uint32_t builder_function(struct builder *builder, struct profile_function function)
{
    schema_keep_texts(TABLE_FUNCTIONS, &function, &builder->texts);
    struct key key = {(uintptr_t)function.name, (uintptr_t)function.file,
                      KEY_PAIR(function.module, function.line)};
    uint32_t row;
    if (keymap_add(&builder->functions, key, &row))
        APPEND(builder->profile.functions, builder->profile.function_count, function);
    else
        builder->profile.functions[row].unoptimized |= function.unoptimized;
    return row;
}

uint32_t builder_site(struct builder *builder, struct profile_site site)
{
    site.file = pool_text(&builder->texts, site.file);
    uint32_t row;
    if (keymap_add(&builder->sites,
                   (struct key){(uintptr_t)site.file, KEY_PAIR(site.function, site.line), site.inlined_at},
                   &row))
        APPEND(builder->profile.sites, builder->profile.site_count, site);
    return row;
}

uint32_t builder_location(struct builder *builder, uint32_t module, uint64_t address)
{
    uint32_t row;
    if (keymap_add(&builder->locations, (struct key){module, address, 0}, &row))
        APPEND(builder->profile.locations, builder->profile.location_count,
               (struct profile_location){.address = address, .module = module, .site = PROFILE_NONE});
    return row;
}

uint32_t builder_point(struct builder *builder, uint32_t parent, uint32_t module, uint64_t address)
{
    uint32_t row;
    if (keymap_add(&builder->points, (struct key){KEY_PAIR(parent, module), address, 0}, &row))
        APPEND(builder->profile.points, builder->profile.point_count,
               (struct profile_point){parent, builder_location(builder, module, address), PROFILE_NONE});
    return row;
}

/* With no line to tell call sites apart, `call_location` does. */
static uint32_t add_context(struct builder *builder, struct profile_context context, uint32_t call_location)
{
    struct key key = {KEY_PAIR(context.parent, context.function), KEY_PAIR(context.call_site, call_location),
                      context.inlined};
    uint32_t row;
    if (keymap_add(&builder->contexts, key, &row))
        APPEND(builder->profile.contexts, builder->profile.context_count, context);
    return row;
}

static uint32_t context_of_site(struct builder *builder, uint32_t caller, uint32_t site_row)
{
    const struct profile *profile = &builder->profile;
    const struct profile_site *site = &profile->sites[site_row];
    struct profile_context context = {PROFILE_NONE, site->function, site->inlined_at,
                                      site->inlined_at != PROFILE_NONE};
    uint32_t call_location = PROFILE_NONE;
    if (context.inlined) {
        context.parent = context_of_site(builder, caller, site->inlined_at);
    } else if (caller != PROFILE_NONE) {
        const struct profile_point *call = &profile->points[caller];
        context.parent = call->context;
        context.call_site = profile->locations[call->location].site;
        if (!profile->sites[context.call_site].line)
            call_location = call->location;
    }
    return add_context(builder, context, call_location);
}

void builder_add_contexts(struct builder *builder)
{
    struct profile *profile = &builder->profile;
    for (size_t i = 0; i < profile->point_count; i++) {
        struct profile_point *point = &profile->points[i];
        point->context = context_of_site(builder, point->parent, profile->locations[point->location].site);
    }
    keymap_free(&builder->contexts);
}

void builder_free(struct builder *builder)
{
    schema_free_rows(&builder->profile);
    text_pool_free(&builder->texts);
    keymap_free(&builder->metrics);
    keymap_free(&builder->quantities);
    keymap_free(&builder->subjects);
    keymap_free(&builder->modules);
    keymap_free(&builder->functions);
    keymap_free(&builder->sites);
    keymap_free(&builder->locations);
    keymap_free(&builder->contexts);
    keymap_free(&builder->points);
    keymap_free(&builder->files);
    free(builder->file_ids);
    *builder = (struct builder){};
}
