/* Builds a profile's tables of code. Each function returns the row that equals its argument, adding
 * it if need be, and copies text. A zeroed builder is an empty one. */
#pragma once

#include "database/intern.h"
#include "database/profile.h"

struct builder {
    struct profile profile; /* its other tables may be filled in with APPEND */
    struct text_pool texts;
    struct keymap metrics, quantities, subjects, modules, functions, sites, locations, contexts, points;
    struct keymap files; /* those with no build id, by path, size and time */
    const char **file_ids;
    size_t file_count;
};

/* Adds the metric that must come first. */
void builder_add_cpu_time(struct builder *builder);
uint32_t builder_metric(struct builder *builder, const char *name, const char *unit);
uint32_t builder_quantity(struct builder *builder, struct profile_quantity quantity);
uint32_t builder_subject(struct builder *builder, const char *name);

/* Copies of one build under one name are one module, wherever they lie. `name` is set from `path`. */
uint32_t builder_module(struct builder *builder, struct profile_module module);

/* From now on, this module's file is given its content id whenever it comes with none. */
void builder_identify(struct builder *builder, struct profile_module module);

uint32_t builder_function(struct builder *builder, struct profile_function function);
uint32_t builder_site(struct builder *builder, struct profile_site site);

/* A point adds its location. A new location's site is PROFILE_NONE, for the caller to set. */
uint32_t builder_location(struct builder *builder, uint32_t module, uint64_t address);
uint32_t builder_point(struct builder *builder, uint32_t parent, uint32_t module, uint64_t address);

/* Derives the contexts from the points, once every location has its site. */
void builder_add_contexts(struct builder *builder);

void builder_free(struct builder *builder);
