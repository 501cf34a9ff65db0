/* Runs in the signal handler. */
#include "collector/events/stream.h"

#include "collector/calls.h"
#include "collector/signals.h"

enum { SAMPLES, ENABLED_TIME, WAITING_TIME };
static struct form totals = {
    .description = {LEDGER_EVENTS, {{"samples", "count"}, {"enabled_time", "ns"}, {"waiting_time", "ns"}}}};

/* As event_ask_for_samples has it. */
struct event_sample {
    struct perf_event_header header;
    uint64_t address;
    struct reading reading;
};

static uint64_t period_of(const struct stream *stream)
{
    return stream->pace.stretched ?: stream->kind->period;
}

static long open_event(const struct stream *stream, struct mapped_event *event)
{
    struct perf_event_attr attributes = event_attributes(stream->kind->code);
    event_ask_for_samples(&attributes, period_of(stream) ?: stream->kind->frequency, !period_of(stream));
    return mapped_event_open(event, &attributes, signals_current());
}

/* With no descriptor, a new period takes a new event. The old one goes second if it can: the kernel patches
 * its own code when the last user of a software event leaves. */
static void reopen(struct stream *stream)
{
    struct mapped_event fresh = {};
    long status = open_event(stream, &fresh);
    if (status < 0 && stream->event.page) {
        mapped_event_close(&stream->event);
        status = open_event(stream, &fresh);
    }
    mapped_event_close(&stream->event);
    stream->event = fresh;
    stream->head = 0;
    stream->taken = (struct reading){};
    if (status < 0)
        plan_note(stream->kind->event, " was not sampled in some threads: ", mapped_event_failure(status));
}

void stream_start(struct stream *stream, struct thread *thread)
{
    stream->totals = ledger_entry(&totals, thread->slot, stream->kind->event->name, 0);
    stream->pace = (struct pace){.stretched = stream->pace.stretched, .began = sys_steady_time()};
    reopen(stream);
    if (stream->event.page)
        ledger_declare(stream->kind->metric);
}

/* Returns the events since the last reading, which in a pause are dropped. */
static uint64_t take(struct stream *stream, struct reading reading, bool is_sample)
{
    struct reading since = reading_since(reading, stream->taken);
    stream->taken = reading;
    if (!steering_is_open())
        return 0;
    if (stream->totals) {
        stream->totals[SAMPLES] += is_sample;
        stream->totals[ENABLED_TIME] += since.enabled;
        stream->totals[WAITING_TIME] += excess(since.enabled, since.running);
    }
    return reading_scaled(since);
}

static void add_unsampled(const struct stream *stream, struct thread *thread, uint64_t events)
{
    if (events)
        *calls_unplaced(thread, stream->kind->metric, RAW_OWNER_UNSAMPLED) += events * stream->kind->weight;
}

/* Finds the next older sample from *place, among those that are new and have not been written over. */
static bool next_sample(const struct stream *stream, uint64_t head, uint64_t *place,
                        struct event_sample *sample)
{
    while (*place - head < MIN(stream->head - head, sys_page_size - 2 * sizeof *sample)) {
        uint64_t words[sizeof *sample / sizeof(uint64_t)];
        for (size_t i = 0; i < ARRAY_SIZE(words); i++)
            words[i] = mapped_event_word(&stream->event, *place + i * sizeof *words);
        memcpy(sample, words, sizeof *sample);
        *place += MAX(sample->header.size, sizeof *words);
        if (sample->header.type == PERF_RECORD_SAMPLE)
            return true;
    }
    return false;
}

/* A fault or a breakpoint signals at its own instruction. One that lies elsewhere happened while the signal
 * was blocked, as in this handler. Other events' signals can be some instructions late. */
static bool is_here(const struct stream *stream, const struct event_sample *sample,
                    const mcontext_t *registers)
{
    const struct event_code *code = stream->kind->code;
    return event_is_hardware(code) || event_is_clock(code) ||
           sample->address == arch_register(registers, ARCH_PC);
}

static void place_sample(struct stream *stream, struct thread *thread, const struct event_sample *sample,
                         const mcontext_t *registers)
{
    uint64_t events = take(stream, sample->reading, true);
    /* A clock runs on in the kernel, where it takes no sample. That time is not this code's. */
    uint64_t placed = event_is_clock(stream->kind->code) ? MIN(events, period_of(stream)) : events;
    if (placed)
        *calls_interrupted(thread, stream->kind->metric, registers) += placed * stream->kind->weight;
    add_unsampled(stream, thread, events - placed);
}

/* Moves past the samples up to `head`, whose newest counted `events` since the last of those before. */
static void advance(struct stream *stream, uint64_t head, uint64_t events)
{
    uint64_t samples = (stream->head - head) / sizeof(struct event_sample);
    stream->head = head;
    if (!pace_follow(&stream->pace, sys_steady_time(), samples, events, stream->kind->period,
                     stream->kind->max_rate))
        return;
    stream_note_stretched(stream->kind);
    reopen(stream);
}

void stream_note_stretched(const struct stream_kind *kind)
{
    plan_note(kind->event, " came too often for its period, ",
              "which was lengthened to keep to the highest rate. Its samples weigh more accordingly");
}

void stream_drain(struct stream *stream, struct thread *thread, const mcontext_t *registers)
{
    stream->is_drained = true;
    if (!stream->event.page)
        return;
    uint64_t head = mapped_event_head(&stream->event), place = head, before = stream->taken.count;
    struct event_sample newest, sample, older;
    if (!next_sample(stream, head, &place, &newest))
        return;
    bool is_found = true;
    for (sample = newest; is_found && !is_here(stream, &sample, registers);)
        is_found = next_sample(stream, head, &place, &sample);
    if (is_found && next_sample(stream, head, &place, &older))
        add_unsampled(stream, thread, take(stream, older.reading, false));
    if (is_found)
        place_sample(stream, thread, &sample, registers);
    else
        add_unsampled(stream, thread, take(stream, newest.reading, false));
    stream->taken = newest.reading; /* any after the one that is placed are the handler's own */
    advance(stream, head, excess(newest.reading.count, before));
}

void stream_enter_handler(struct stream *stream)
{
    stream->is_drained = stream->event.page && mapped_event_head(&stream->event) == stream->head;
}

void stream_drop_own(struct stream *stream)
{
    if (!stream->event.page || !stream->is_drained)
        return;
    uint64_t head = mapped_event_head(&stream->event), place = head, before = stream->taken.count;
    struct event_sample newest;
    if (!next_sample(stream, head, &place, &newest))
        return;
    /* A clock's sample also stands for the time in the kernel before it, which was the program's. */
    if (event_is_clock(stream->kind->code))
        stream->taken.count += MIN(excess(newest.reading.count, before), period_of(stream));
    else
        stream->taken = newest.reading;
    advance(stream, head, excess(newest.reading.count, before));
}

void stream_stop(struct stream *stream, struct thread *thread)
{
    if (!stream->event.page)
        return;
    uint64_t head = mapped_event_head(&stream->event), place = head;
    struct event_sample newest;
    if (next_sample(stream, head, &place, &newest))
        add_unsampled(stream, thread, take(stream, newest.reading, false));
    add_unsampled(stream, thread, take(stream, mapped_event_read(&stream->event), false));
    mapped_event_close(&stream->event);
}
