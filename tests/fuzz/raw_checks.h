/* What the reducer relies on in any raw file that the reader accepts. */
#pragma once

#include <string.h>

#include "common/raw.h"

static inline bool raw_is_consistent(const struct raw *raw)
{
    bool holds = raw->program && raw->start <= raw->end && raw->thread_count > 0;
    holds &= strlen(raw->task.step) < sizeof raw->task.step;
    for (size_t i = 0; i < raw->module_count; i++)
        holds &= strlen(raw->modules[i].path) < 4096 && raw->modules[i].build_id_size <= RAW_BUILD_ID_MAX;
    for (size_t i = 0; i < raw->context_count; i++) {
        const struct raw_context *context = &raw->contexts[i];
        holds &= context->parent == RAW_NO_PARENT || context->parent < i;
        holds &= context->module < raw->module_count || context->module >= RAW_ANONYMOUS;
    }
    uint64_t total = 0;
    for (const struct raw_value *value = raw->values; value < raw->values + raw->value_count; value++) {
        holds &= value->context < raw->context_count && value->thread < raw->thread_count;
        holds &= !__builtin_add_overflow(total, value->cpu_time, &total);
    }
    for (const struct raw_bin *bin = raw->bins; bin < raw->bins + raw->bin_count; bin++)
        holds &= bin->activity < ACTIVITY_COUNT && bin->start % (UINT64_C(1) << bin->shift) == 0;
    return holds && raw->kernel_time <= total;
}
