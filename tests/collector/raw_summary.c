/* Prints a raw file's totals as JSON, for tests of the collector that need no names. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

#include "common/raw.h"

static uint32_t root_of(const struct raw *raw, uint32_t context)
{
    while (raw->contexts[context].parent != RAW_NO_PARENT)
        context = raw->contexts[context].parent;
    return raw->contexts[context].module;
}

static void summarise(const struct raw *raw)
{
    uint64_t total = 0, unsampled = 0, truncated = 0, samples = 0, timeline = 0, busy = 0;
    for (const struct raw_value *value = raw->values; value < raw->values + raw->value_count; value++) {
        uint32_t root = root_of(raw, value->context);
        total += value->cpu_time;
        unsampled += root == RAW_UNSAMPLED ? value->cpu_time : 0;
        truncated += root == RAW_TRUNCATED ? value->cpu_time : 0;
    }
    for (size_t i = 0; i < raw->thread_count; i++)
        samples += raw->threads[i].samples;
    for (size_t i = 0; i < raw->track_count * RAW_BINS; i++)
        timeline += raw->tracks[i / RAW_BINS].cpu_time[i % RAW_BINS];
    for (size_t i = 0; i < raw->busy_count; i++)
        busy += raw->busy[i].cores * raw->busy[i].elapsed;
    printf("{\"cpu_time\": %.6f, \"unsampled\": %.6f, \"truncated\": %.6f, \"kernel_time\": %.6f, "
           "\"timeline\": %.6f, \"busy\": %.6f, \"elapsed\": %.6f, ",
           total / 1e9, unsampled / 1e9, truncated / 1e9, raw->kernel_time / 1e9, timeline / 1e9, busy / 1e9,
           (raw->end - raw->start) / 1e9);
    printf("\"samples\": %" PRIu64 ", \"processes\": %" PRIu64 ", \"threads\": %" PRIu64
           ", \"max_rss\": %" PRIu64 ", \"slots\": %zu, \"contexts\": %zu, \"modules\": %zu, "
           "\"troubles\": %u, \"finished\": %d}\n",
           samples, raw->processes, raw->threads_started, raw->max_rss, raw->thread_count, raw->context_count,
           raw->module_count, raw->troubles, raw->finished);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct error error;
        struct raw *raw = raw_read(AT_FDCWD, argv[i], &error);
        if (!raw) {
            fprintf(stderr, "%s\n", error.text);
            return 1;
        }
        summarise(raw);
        raw_free(raw);
    }
    return 0;
}
