/* Runs in the signal handler. */
#include "collector/events/mapped_event.h"

#include <errno.h>
#include <sys/mman.h>

#include "collector/ledger.h"
#include "collector/timers.h"

/* Long enough that the thread has left the CPU before the timer expires. */
#define NAP_NANOSECONDS 10000

void *mapped_events_memory(size_t size)
{
    void *memory = sys_map(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1);
    if (!memory || SYS(madvise, memory, size, MADV_WIPEONFORK) == 0)
        return memory;
    SYS(munmap, memory, size);
    ledger_note("events need Linux 4.14 or later, and were not measured");
    return nullptr;
}

static size_t size_of(const struct mapped_event *event)
{
    return sys_page_size * (event->has_ring ? 2 : 1);
}

long mapped_event_open(struct mapped_event *event, const struct perf_event_attr *attributes, int signal)
{
    long fd = SYS(perf_event_open, attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return fd;
    event->has_ring = attributes->sample_period;
    /* A ring that cannot be written has no tail, and so never fills up. */
    long result = SYS(mmap, 0, size_of(event), PROT_READ, MAP_SHARED, fd, 0);
    if (result == -EPERM)
        result = -ENOMEM;
    event->page = result < 0 ? nullptr : (void *)result;
    /* Its first touch would otherwise be counted, as a page fault of the program's. */
    if (event->page && event->has_ring)
        mapped_event_word(event, mapped_event_head(event));
    if (event->page && signal && !timers_aim_perf(fd, PERF_OF_PROBE, signal)) {
        mapped_event_close(event);
        result = -EMFILE;
    }
    SYS(close, fd);
    return result < 0 ? result : 0;
}

void mapped_event_close(struct mapped_event *event)
{
    if (event->page)
        SYS(munmap, event->page, size_of(event));
    event->page = nullptr;
}

const char *mapped_event_failure(long status)
{
    switch (-status) {
    case ENOMEM:
        return "there was no memory to lock for it, so raise 'ulimit -l' or kernel.perf_event_mlock_kb";
    case EMFILE:
    case ENFILE:
        return "the program had no descriptor to spare";
    case ENOSPC:
        return "the processor's breakpoints were all taken";
    case EACCES:
    case EPERM:
        return "perf events were forbidden there";
    default:
        return "the kernel refused it there";
    }
}

bool mapped_event_is_live(const struct mapped_event *event)
{
#ifdef __x86_64__
    return event->page->cap_user_rdpmc;
#else
    (void)event;
    return false;
#endif
}

/* What the processor's counter adds to the page's offset, as linux/perf_event.h prescribes. */
static uint64_t read_counter(const struct mapped_event *event)
{
#ifdef __x86_64__
    uint32_t index = event->page->index;
    unsigned unused_bits = (64 - event->page->pmc_width) % 64;
    if (index && mapped_event_is_live(event))
        return (uint64_t)((int64_t)(__builtin_ia32_rdpmc((int)index - 1) << unused_bits) >> unused_bits);
#endif
    (void)event;
    return 0;
}

struct reading mapped_event_read(const struct mapped_event *event)
{
    const volatile struct perf_event_mmap_page *page = event->page;
    struct reading reading;
    uint32_t version;
    do {
        version = page->lock;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        reading = (struct reading){(uint64_t)page->offset + read_counter(event), page->time_enabled,
                                   page->time_running};
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
    } while (page->lock != version);
    return reading;
}

bool mapped_event_read_at_rest(const struct mapped_event *event, struct reading *reading)
{
    const volatile struct perf_event_mmap_page *page = event->page;
    uint32_t version = LOAD(&page->lock);
    bool is_at_rest = mapped_event_is_live(event) && !page->index;
    *reading = (struct reading){(uint64_t)page->offset, page->time_enabled, page->time_running};
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    return is_at_rest && version % 2 == 0 && page->lock == version;
}

void mapped_events_refresh(void)
{
    SYS(nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS});
}
