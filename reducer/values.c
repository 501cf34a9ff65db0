#include "reducer/values.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "database/memory.h"

static int compare_values(const struct profile_value *a, const struct profile_value *b)
{
    return COMPARE(a->metric, b->metric) ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->point, b->point);
}

static uint32_t field_at(const struct profile_value *value, size_t offset)
{
    return *(const uint32_t *)((const char *)value + offset);
}

static void sort_by_byte(struct profile_value *to, const struct profile_value *from, size_t count,
                         size_t offset, int shift)
{
    uint32_t starts[257] = {};
    for (size_t i = 0; i < count; i++)
        starts[(field_at(&from[i], offset) >> shift & 0xff) + 1]++;
    for (size_t byte = 1; byte < 256; byte++)
        starts[byte] += starts[byte - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[field_at(&from[i], offset) >> shift & 0xff]++] = from[i];
}

/* Every value of every rank passes through here, where qsort would take most of a merge's time. */
static void radix_sort(struct profile_value *values, size_t count)
{
    static const size_t keys[] = {offsetof(struct profile_value, point),
                                  offsetof(struct profile_value, thread),
                                  offsetof(struct profile_value, metric)};
    struct profile_value *scratch = memory_resize(nullptr, count, sizeof *values), *from = values,
                         *to = scratch;
    for (size_t key = 0; key < ARRAY_SIZE(keys); key++) {
        uint32_t varying = 0;
        for (size_t i = 1; i < count; i++)
            varying |= field_at(&from[i], keys[key]) ^ field_at(from, keys[key]);
        for (int shift = 0; varying; shift += 8, varying >>= 8) {
            struct profile_value *sorted = to;
            sort_by_byte(sorted, from, count, keys[key], shift);
            to = from;
            from = sorted;
        }
    }
    if (from != values)
        memcpy(values, from, count * sizeof *values);
    free(scratch);
}

size_t values_sort(struct profile_value *values, size_t count)
{
    size_t kept = 1;
    while (kept < count && compare_values(&values[kept - 1], &values[kept]) < 0)
        kept++;
    if (kept >= count)
        return count;
    radix_sort(values, count);
    kept = 1;
    for (size_t i = 1; i < count; i++) {
        if (compare_values(&values[kept - 1], &values[i]) == 0)
            values[kept - 1].amount += values[i].amount;
        else
            values[kept++] = values[i];
    }
    return kept;
}

static int compare_entries(const void *first, const void *second)
{
    const struct profile_entry *a = first, *b = second;
    return COMPARE(a->quantity, b->quantity) ?: COMPARE(a->subject, b->subject) ?: COMPARE(a->thread, b->thread) ?: COMPARE(a->number, b->number);
}

void entries_sort(struct profile_entry *entries, size_t count)
{
    if (count)
        qsort(entries, count, sizeof *entries, compare_entries);
}
