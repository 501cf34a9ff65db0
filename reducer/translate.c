#include "reducer/translate.h"

#include <stdlib.h>
#include <string.h>

#include "database/memory.h"
#include "database/schema.h"

static uint32_t row_in(const uint32_t *rows, uint32_t row)
{
    return row == PROFILE_NONE ? PROFILE_NONE : rows[row];
}

void translation_begin(struct translation *translation, const struct profile *from, struct builder *to)
{
    *translation = (struct translation){
        .from = from,
        .to = to,
        .metrics = NEW(uint32_t, from->metric_count),
        .quantities = NEW(uint32_t, from->quantity_count),
        .subjects = NEW(uint32_t, from->subject_count),
        .modules = NEW(uint32_t, from->module_count),
        .locations = NEW(uint32_t, from->location_count),
        .points = NEW(uint32_t, from->point_count),
        .functions = NEW(uint32_t, from->function_count),
        .sites = NEW(uint32_t, from->site_count),
    };
    for (size_t i = 0; i < from->metric_count; i++)
        translation->metrics[i] = builder_metric(to, from->metrics[i].name, from->metrics[i].unit);
    for (size_t i = 0; i < from->quantity_count; i++)
        translation->quantities[i] = builder_quantity(to, from->quantities[i]);
    for (size_t i = 0; i < from->subject_count; i++)
        translation->subjects[i] = builder_subject(to, from->subjects[i].name);
    for (size_t i = 0; i < from->module_count; i++)
        translation->modules[i] = builder_module(to, from->modules[i]);
}

void translation_end(struct translation *translation)
{
    free(translation->metrics);
    free(translation->quantities);
    free(translation->subjects);
    free(translation->modules);
    free(translation->locations);
    free(translation->points);
    free(translation->functions);
    free(translation->sites);
}

static uint32_t translate_function(struct translation *translation, uint32_t row)
{
    if (!translation->functions[row]) {
        struct profile_function function = translation->from->functions[row];
        function.module = row_in(translation->modules, function.module);
        translation->functions[row] = builder_function(translation->to, function) + 1;
    }
    return translation->functions[row] - 1;
}

uint32_t translate_site(struct translation *translation, uint32_t row)
{
    if (row == PROFILE_NONE)
        return PROFILE_NONE;
    if (!translation->sites[row]) {
        struct profile_site site = translation->from->sites[row];
        site.inlined_at = translate_site(translation, site.inlined_at);
        site.function = translate_function(translation, site.function);
        translation->sites[row] = builder_site(translation->to, site) + 1;
    }
    return translation->sites[row] - 1;
}

static const char *name_at(const struct profile *profile, const struct profile_location *location)
{
    return profile->functions[profile->sites[location->site].function].name;
}

/* The better name first. Two nodes may know one function by different aliases, and the choice must not depend
 * on their order. */
static int compare_names(const struct profile *of_a, const struct profile_location *a,
                         const struct profile *of_b, const struct profile_location *b)
{
    return COMPARE(b->naming, a->naming) ?: strcmp(name_at(of_a, a), name_at(of_b, b));
}

static void translate_location(struct translation *translation, uint32_t row)
{
    const struct profile_location *given = &translation->from->locations[row];
    translation->locations[row] =
        builder_location(translation->to, row_in(translation->modules, given->module), given->address);
    if (!translation->from->site_count)
        return;
    struct profile_location *kept = &translation->to->profile.locations[translation->locations[row]];
    if (kept->site == PROFILE_NONE ||
        compare_names(translation->from, given, &translation->to->profile, kept) < 0) {
        kept->site = translate_site(translation, given->site);
        kept->naming = given->naming;
    }
}

static void translate_point(struct translation *translation, uint32_t row)
{
    const struct profile_point *point = &translation->from->points[row];
    const struct profile_location *location = &translation->from->locations[point->location];
    translation->points[row] =
        builder_point(translation->to, row_in(translation->points, point->parent),
                      row_in(translation->modules, location->module), location->address);
}

void translate_tree(struct translation *translation)
{
    for (size_t i = 0; i < translation->from->location_count; i++)
        translate_location(translation, i);
    for (size_t i = 0; i < translation->from->point_count; i++)
        translate_point(translation, i);
}

static int compare_locations(const void *first, const void *second, void *argument)
{
    const struct translation *translation = argument;
    const struct profile_location *a = &translation->from->locations[*(const uint32_t *)first];
    const struct profile_location *b = &translation->from->locations[*(const uint32_t *)second];
    int order = COMPARE(row_in(translation->modules, a->module), row_in(translation->modules, b->module))
                    ?: COMPARE(a->address, b->address);
    /* Of two that turn out to be one, the better named is first, so that the other's name is never added. */
    return order ?: compare_names(translation->from, a, translation->from, b);
}

static int compare_points(const void *first, const void *second, void *argument)
{
    const struct translation *translation = argument;
    const struct profile_point *points = translation->from->points;
    return COMPARE(translation->locations[points[*(const uint32_t *)first].location],
                   translation->locations[points[*(const uint32_t *)second].location]);
}

static uint32_t *sorted_rows(struct translation *translation, size_t count,
                             int (*compare)(const void *, const void *, void *))
{
    uint32_t *rows = memory_sequence(count);
    qsort_r(rows, count, sizeof *rows, compare, translation);
    return rows;
}

/* Depth first, with siblings in the order of their locations. */
static void translate_points_in_order(struct translation *translation)
{
    const struct profile *from = translation->from;
    uint32_t *by_location = sorted_rows(translation, from->point_count, compare_points);
    /* Indexed by a point plus one, so that PROFILE_NONE is the parent of the roots. */
    uint32_t *next_child = NEW(uint32_t, from->point_count + 1),
             *sibling = NEW(uint32_t, from->point_count + 1);
    for (size_t i = from->point_count; i-- > 0;) {
        uint32_t *first = &next_child[(uint32_t)(from->points[by_location[i]].parent + 1)];
        sibling[by_location[i] + 1] = *first;
        *first = by_location[i] + 1;
    }
    for (uint32_t at = 0; at || next_child[0];) {
        uint32_t child = next_child[at];
        if (child) {
            next_child[at] = sibling[child];
            translate_point(translation, child - 1);
        }
        at = child ?: from->points[at - 1].parent + 1;
    }
    free(by_location);
    free(next_child);
    free(sibling);
}

static void *sorted_copy(enum table_id id, const void *rows, size_t count)
{
    void *copy = memory_new(count, schema[id].row_size);
    if (count)
        memcpy(copy, rows, count * schema[id].row_size);
    schema_sort(id, copy, count);
    return copy;
}

static void add_ledgers_in_order(const struct profile *from, struct builder *to)
{
    struct profile_quantity *quantities =
        sorted_copy(TABLE_QUANTITIES, from->quantities, from->quantity_count);
    struct profile_subject *subjects = sorted_copy(TABLE_SUBJECTS, from->subjects, from->subject_count);
    for (size_t i = 0; i < from->quantity_count; i++)
        builder_quantity(to, quantities[i]);
    for (size_t i = 0; i < from->subject_count; i++)
        builder_subject(to, subjects[i].name);
    free(quantities);
    free(subjects);
}

void translate_canonically(const struct profile *from, struct builder *to)
{
    add_ledgers_in_order(from, to);
    struct profile_metric *metrics = sorted_copy(TABLE_METRICS, from->metrics, from->metric_count);
    struct profile_module *modules = sorted_copy(TABLE_MODULES, from->modules, from->module_count);
    builder_add_cpu_time(to);
    for (size_t i = 0; i < from->metric_count; i++)
        builder_metric(to, metrics[i].name, metrics[i].unit);
    /* The parts that follow lack the ids that were only found in naming their union. */
    for (size_t i = 0; i < from->module_count; i++)
        if (is_content_id(modules[i].build_id))
            builder_identify(to, modules[i]);
    for (size_t i = 0; i < from->module_count; i++)
        builder_module(to, modules[i]);
    free(metrics);
    free(modules);

    struct translation translation;
    translation_begin(&translation, from, to);
    uint32_t *locations = sorted_rows(&translation, from->location_count, compare_locations);
    for (size_t i = 0; i < from->location_count; i++)
        translate_location(&translation, locations[i]);
    free(locations);
    translate_points_in_order(&translation);
    translation_end(&translation);
}
