#include "reducer/fold_rank.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/rankset.h"
#include "database/memory.h"
#include "reducer/build_id.h"
#include "reducer/fold_ledgers.h"
#include "reducer/fold_wallclock.h"
#include "reducer/values.h"

#define CPU_LIMIT (RAW_CPU_WORDS * 64)
/* A thread works if it has this fraction of the busiest one's CPU time. */
#define WORKING_FRACTION 100

struct module_in_use {
    bool known;
    uint32_t row;
    enum activity activity;
};

struct context_in_use {
    bool needed, truncated, unsampled;
    enum activity activity;
};

static const struct module_in_use *use_module(struct module_in_use *use, const struct raw_module *module,
                                              struct builder *builder)
{
    if (!use->known) {
        char build_id[BUILD_ID_TEXT_SIZE];
        build_id_format(build_id, module->build_id, module->build_id_size);
        use->known = true;
        use->activity = activity_of_module(module->path);
        use->row = builder_module(builder, (struct profile_module){.path = module->path,
                                                                   .build_id = build_id,
                                                                   .file_size = module->file_size,
                                                                   .file_mtime = module->file_mtime});
    }
    return use;
}

static enum function_kind kind_of_placeholder(uint32_t module)
{
    return module == RAW_UNSAMPLED   ? FUNCTION_UNSAMPLED
           : module == RAW_OVERHEAD  ? FUNCTION_OVERHEAD
           : module == RAW_BLOCKED   ? FUNCTION_BLOCKED
           : module == RAW_TRUNCATED ? FUNCTION_TRUNCATED
                                     : FUNCTION_ANONYMOUS;
}

static void mark_needed(struct context_in_use *uses, const struct raw *raw)
{
    for (size_t i = 0; i < raw->value_count; i++)
        uses[raw->values[i].context].needed |= raw->values[i].cpu_time != 0;
    for (size_t i = 0; i < raw->amounts_count; i++)
        uses[raw->amounts[i].context].needed |= has_public_amount(raw, &raw->amounts[i]);
    for (size_t i = raw->context_count; i-- > 0;)
        if (uses[i].needed && raw->contexts[i].parent != RAW_NO_PARENT)
            uses[raw->contexts[i].parent].needed = true;
}

static struct context_in_use *add_points(uint32_t *points, const struct raw *raw,
                                         struct module_in_use *modules, struct builder *builder)
{
    static const struct context_in_use above_roots;
    struct context_in_use *uses = NEW(struct context_in_use, raw->context_count);
    mark_needed(uses, raw);
    for (size_t i = 0; i < raw->context_count; i++) {
        if (!uses[i].needed)
            continue;
        const struct raw_context *context = &raw->contexts[i];
        const struct context_in_use *parent =
            context->parent == RAW_NO_PARENT ? &above_roots : &uses[context->parent];
        uint32_t above = context->parent == RAW_NO_PARENT ? PROFILE_NONE : points[context->parent];
        if (context->module < raw->module_count) {
            const struct module_in_use *module =
                use_module(&modules[context->module], &raw->modules[context->module], builder);
            points[i] = builder_point(builder, above, module->row, context->address);
            uses[i].activity = module->activity;
        } else {
            points[i] = builder_point(builder, above, PROFILE_NONE, kind_of_placeholder(context->module));
        }
        if (parent->activity == ACTIVITY_MPI)
            uses[i].activity = ACTIVITY_MPI;
        uses[i].truncated = parent->truncated || context->module == RAW_TRUNCATED;
        uses[i].unsampled = context->module == RAW_UNSAMPLED;
    }
    return uses;
}

static void fold_values(struct folded_rank *folded, const struct raw *raw, struct module_in_use *modules,
                        struct builder *builder)
{
    struct profile_details *details = &folded->details;
    uint32_t *points = NEW(uint32_t, raw->context_count);
    struct context_in_use *uses = add_points(points, raw, modules, builder);
    details->values = NEW(struct profile_value, raw->value_count + raw->amounts_count * RAW_COLUMNS);
    for (const struct raw_value *value = raw->values; value < raw->values + raw->value_count; value++) {
        const struct context_in_use *use = &uses[value->context];
        if (!value->cpu_time)
            continue;
        details->values[details->value_count++] =
            (struct profile_value){METRIC_CPU_TIME, value->thread, points[value->context], value->cpu_time};
        details->threads[value->thread].cpu_time += value->cpu_time;
        if (use->unsampled)
            folded->rank.unsampled_time += value->cpu_time;
        else
            details->threads[value->thread].activity_time[use->activity] += value->cpu_time;
        if (use->truncated)
            folded->rank.truncated_time += value->cpu_time;
    }
    fold_amounts(details, raw, points, builder);
    fold_wall_time(details, raw, builder);
    details->value_count = values_sort(details->values, details->value_count);
    free(uses);
    free(points);
}

static void copy_threads(struct profile_details *details, const struct raw *raw)
{
    details->threads = NEW(struct profile_thread, raw->thread_count);
    for (const struct raw_thread *thread = raw->threads; thread < raw->threads + raw->thread_count; thread++)
        details->threads[details->thread_count++] = (struct profile_thread){
            .samples = thread->samples,
            .preemptions = thread->preemptions,
            .cpu_count = thread->cpu_count,
            .first_cpu = thread->first_cpu,
        };
}

static void sum_threads(struct profile_rank *rank, const struct profile_details *details)
{
    uint64_t busiest = 1;
    for (size_t i = 0; i < details->thread_count; i++) {
        const struct profile_thread *thread = &details->threads[i];
        busiest = MAX(busiest, thread->cpu_time);
        rank->cpu_time += thread->cpu_time;
        rank->samples += thread->samples;
        rank->preemptions += thread->preemptions;
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            rank->activity_time[activity] += thread->activity_time[activity];
    }
    for (size_t i = 0; i < details->thread_count; i++)
        rank->working_threads += details->threads[i].cpu_time >= howmany(busiest, WORKING_FRACTION);
}

static void fold_tracks(struct profile_details *details, const struct raw *raw, struct module_in_use *modules,
                        struct builder *builder)
{
    uint32_t shift = RAW_MIN_SHIFT;
    for (size_t i = 0; i < raw->track_count; i++)
        shift = MAX(shift, raw->tracks[i].shift);
    while (raw_bin_at(raw->end, raw->start, shift) >= RAW_BINS)
        shift++;
    details->bins = memory_resize(nullptr, raw->track_count * RAW_BINS, sizeof *details->bins);
    for (const struct raw_track *track = raw->tracks; track < raw->tracks + raw->track_count; track++) {
        uint32_t module =
            track->module < raw->module_count
                ? use_module(&modules[track->module], &raw->modules[track->module], builder)->row
                : PROFILE_NONE;
        uint64_t times[RAW_BINS];
        raw_widen_bins(times, track->cpu_time, raw->start, track->shift, shift - track->shift);
        for (size_t i = 0; i < RAW_BINS; i++)
            if (times[i])
                details->bins[details->bin_count++] =
                    (struct profile_bin){((raw->start >> shift) + i) << shift,
                                         times[i],
                                         shift,
                                         track->activity,
                                         track->thread,
                                         module};
    }
}

static int compare_busy(const void *a, const void *b)
{
    return COMPARE(((const struct profile_busy *)a)->cores, ((const struct profile_busy *)b)->cores);
}

static void copy_busy(struct profile_details *details, const struct raw *raw)
{
    details->busy = NEW(struct profile_busy, raw->busy_count);
    for (size_t i = 0; i < raw->busy_count; i++)
        details->busy[details->busy_count++] =
            (struct profile_busy){raw->busy[i].cores, raw->busy[i].elapsed};
    qsort(details->busy, details->busy_count, sizeof *details->busy, compare_busy);
}

static void describe_cpus(struct profile_rank *rank, const struct raw *raw, struct text_pool *texts)
{
    uint32_t cpus[CPU_LIMIT];
    char text[4 * CPU_LIMIT];
    for (uint32_t word = 0; word < RAW_CPU_WORDS; word++)
        for (uint64_t bits = raw->cpus[word]; bits; bits &= bits - 1)
            cpus[rank->cpu_count++] = word * 64 + __builtin_ctzll(bits);
    rankset_format(text, sizeof text, cpus, rank->cpu_count);
    rank->cpus = pool_text(texts, text);
}

void fold_rank(struct folded_rank *folded, const struct raw *raw, struct builder *builder)
{
    *folded = (struct folded_rank){};
    folded->rank = (struct profile_rank){
        .rank = raw->task.rank,
        .rate = raw->rate,
        .troubles = raw->troubles,
        .analyses = raw->analyses,
        .paused_time = raw->paused_time,
        .paused_cpu_time = raw->paused_cpu_time,
        .paused_by = raw->paused_by,
        .program = pool_text(&builder->texts, raw->program),
        .start = raw->start,
        .end = MAX(raw->start, raw->end),
        .kernel_time = raw->kernel_time,
        .max_rss = raw->max_rss,
        .processes = raw->processes,
        .threads_started = raw->threads_started,
        .finished = raw->finished,
    };
    describe_cpus(&folded->rank, raw, &builder->texts);
    copy_threads(&folded->details, raw);
    struct module_in_use *modules = NEW(struct module_in_use, raw->module_count);
    fold_values(folded, raw, modules, builder);
    fold_tracks(&folded->details, raw, modules, builder);
    free(modules);
    sum_threads(&folded->rank, &folded->details);
    copy_busy(&folded->details, raw);
    fold_entries(&folded->details, raw, builder);
}

void folded_rank_free(struct folded_rank *folded)
{
    free(folded->details.values);
    free(folded->details.threads);
    free(folded->details.bins);
    free(folded->details.busy);
    free(folded->details.entries);
}
