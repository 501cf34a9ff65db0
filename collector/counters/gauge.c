/* Runs in the signal handler. */
#include "collector/counters/gauge.h"

#include "common/event_plan.h"

long gauge_open(struct gauge *gauge, const struct event_code *code)
{
    *gauge = (struct gauge){.method = GAUGE_USAGE};
    if (code->type == EVENT_TYPE_RUSAGE)
        return 0;
    struct perf_event_attr attributes = event_attributes(code);
    gauge->method = event_is_hardware(code) || event_is_clock(code) ? GAUGE_PAGE : GAUGE_RING;
    if (gauge->method == GAUGE_RING) {
        /* The kernel never throttles a period of 1. Nobody waits, so it should wake as seldom as it can. */
        attributes.sample_period = 1;
        attributes.watermark = 1;
        attributes.wakeup_watermark = (uint32_t)sys_page_size;
    }
    long status = mapped_event_open(&gauge->event, &attributes, 0);
    if (status < 0)
        gauge->method = GAUGE_CLOSED;
    return status;
}

void gauge_close(struct gauge *gauge)
{
    mapped_event_close(&gauge->event);
    gauge->method = GAUGE_CLOSED;
}

bool gauge_lags(const struct gauge *gauge)
{
    return gauge->method == GAUGE_PAGE && !mapped_event_is_live(&gauge->event);
}

static uint64_t member_of(const struct rusage *usage, enum rusage_event event)
{
    return (uint64_t)(event == RUSAGE_MINOR_FAULTS   ? usage->ru_minflt
                      : event == RUSAGE_MAJOR_FAULTS ? usage->ru_majflt
                      : event == RUSAGE_WAITS        ? usage->ru_nvcsw
                                                     : usage->ru_nivcsw);
}

bool gauge_read(const struct gauge *gauge, const struct event_code *code, const struct rusage *usage,
                bool is_own, struct reading *now)
{
    *now = (struct reading){};
    if (gauge->method == GAUGE_USAGE)
        now->count = member_of(usage, (enum rusage_event)code->config);
    else if (gauge->method == GAUGE_RING)
        now->count = mapped_event_head(&gauge->event) / sizeof(struct perf_event_header);
    else if (gauge->method == GAUGE_PAGE && !is_own)
        return mapped_event_read_at_rest(&gauge->event, now);
    else if (gauge->method == GAUGE_PAGE)
        *now = mapped_event_read(&gauge->event);
    return true;
}

void gauge_advance(struct gauge *gauge, struct reading now, struct reading *sum)
{
    struct reading since = reading_since(now, gauge->last);
    gauge->last = now;
    if (sum)
        *sum = (struct reading){sum->count + since.count, sum->enabled + since.enabled,
                                sum->running + since.running};
}
