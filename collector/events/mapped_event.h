/* A perf event of the calling thread that only its mapping keeps alive, since the collector may hold no
 * descriptor. Neither fork nor exec passes it on. Safe in the signal handler. */
#pragma once

#include <linux/perf_event.h>

#include "collector/events/reading.h"
#include "collector/thread.h"

struct mapped_event {
    const volatile struct perf_event_mmap_page *page; /* nullptr while it is closed */
    bool has_ring;                                    /* of one page, which the kernel writes over and over */
};

/* Memory in which to keep them, or nullptr. In the child of a fork it is zeros from the first instant, since
 * their mappings are gone and a signal can come before the probe hears of it. */
void *mapped_events_memory(size_t size);

/* With a `signal` (else 0), each sample sends it to the calling thread. Returns 0 or a negated errno. */
long mapped_event_open(struct mapped_event *event, const struct perf_event_attr *attributes, int signal);
void mapped_event_close(struct mapped_event *event);

/* For a note. */
const char *mapped_event_failure(long status);

/* As of now if the event is live, and otherwise as of the thread's last switch onto a CPU. */
struct reading mapped_event_read(const struct mapped_event *event);
bool mapped_event_is_live(const struct mapped_event *event);

/* For another thread's event, whose counter cannot be read from here. Fails unless it is live and just now on
 * no counter, when its page has it all. */
bool mapped_event_read_at_rest(const struct mapped_event *event, struct reading *reading);

/* Brings all the thread's events up to date, by leaving the CPU for a moment. */
void mapped_events_refresh(void);

/* The place of the ring's newest record. It moves by the size of each. */
static inline uint64_t mapped_event_head(const struct mapped_event *event)
{
    return LOAD(&event->page->data_head);
}

/* Records are made of whole words, and wrap around. */
static inline uint64_t mapped_event_word(const struct mapped_event *event, uint64_t place)
{
    return *(const volatile uint64_t *)((const volatile char *)event->page + sys_page_size +
                                        (place & (sys_page_size - 1)));
}
