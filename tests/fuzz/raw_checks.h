/* What the reducer relies on in any raw file that the reader accepts. */
#pragma once

#include <stdckdint.h>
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
        holds &= context->module < raw->module_count || context->module >= RAW_OVERHEAD;
    }
    uint64_t total = 0;
    for (const struct raw_value *value = raw->values; value < raw->values + raw->value_count; value++) {
        holds &= value->context < raw->context_count && value->thread < raw->thread_count;
        holds &= !ckd_add(&total, total, value->cpu_time);
    }
    for (const struct raw_track *track = raw->tracks; track < raw->tracks + raw->track_count; track++) {
        holds &= track->activity < ACTIVITY_COUNT && track->shift < 55 && track->thread < raw->thread_count;
        holds &= track->module < raw->module_count || track->module >= RAW_OVERHEAD;
    }
    return holds && raw->kernel_time <= total;
}
