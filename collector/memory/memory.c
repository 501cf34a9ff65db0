/* The memory probe: its start and end, and the way of a sample into the books. */
#include "collector/memory/memory.h"

#include <dlfcn.h>
#include <errno.h>

#include "collector/memory/binding.h"
#include "collector/memory/early.h"
#include "collector/memory/heap.h"
#include "collector/memory/resident.h"
#include "collector/probe.h"

/* Freeing this much can end a peak of the resident size that no sample has seen. */
#define LARGE_BLOCK (4 << 20)
/* Of the stopwatch: a millisecond at most, at the 25 MHz of the slowest counters. */
#define CLOCK_TICKS 25'000

enum memory_state memory_state = MEMORY_EARLY;

static bool has_books;
static const char *why_unseen;

/* For a signal handler that allocates, which must not wait for a lock that its own thread holds. */
static THREAD_LOCAL volatile bool is_busy;

void memory_stand_aside(void)
{
    STORE(&memory_state, MEMORY_ASIDE);
}

static bool enter(void)
{
    if (is_busy || LOAD(&memory_state) == MEMORY_ASIDE || blocks_are_orphaned())
        return false;
    is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return true;
}

static void leave(void)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    is_busy = false;
}

/* Reading the clock would be a good part of a sample's cost, and show as a call of the program's. */
static uint64_t roughly_now(void)
{
    static THREAD_LOCAL uint64_t ticks, time;
    uint64_t present = stopwatch_now();
    if (!time || present - ticks > CLOCK_TICKS) {
        ticks = present;
        time = sys_time_of_day();
    }
    return time;
}

/* Also while the rank is paused, or the block would pass for never freed. */
static void strike_off(struct block block)
{
    if (block.address && early_is_holding(block.holding))
        block.holding = early_remove(block.holding, block.bytes);
    if (!block.address || !block.holding)
        return;
    uint64_t now = roughly_now();
    if (steering_is_open()) {
        if (block.bytes >= LARGE_BLOCK)
            resident_catch_peak(now);
        resident_follow(now);
    }
    heap_remove(block.holding, block.bytes, now);
}

static void keep(struct block block)
{
    struct block displaced;
    if (!blocks_add(block, &displaced)) {
        strike_off(block);
        if (has_books)
            ledger_note("there was no memory left to follow some blocks, which count as freed at once");
    }
    strike_off(displaced);
}

__attribute__((always_inline)) static inline uint32_t enter_in_books(struct weight weight)
{
    if (!steering_is_open())
        return 0;
    struct thread *thread = calls_thread();
    uint32_t holding = heap_holding(thread ? CALLS_HERE(thread, &heap_metrics, nullptr) : nullptr);
    uint64_t now = roughly_now();
    resident_follow(now);
    heap_add(holding, weight, weight.bytes, now);
    return holding;
}

void memory_allocated(const void *block, size_t size, const void *caller)
{
    if (!enter())
        return;
    struct weight weight = size ? sampler_weigh(size) : (struct weight){};
    if (weight.bytes && !own_work && !(this_thread && this_thread->paused)) {
        uint32_t holding = early_add(caller, weight) ?: enter_in_books(weight);
        if (holding)
            keep((struct block){.address = (uintptr_t)block, .bytes = weight.bytes, .holding = holding});
    }
    leave();
}

void memory_freeing(const void *block)
{
    if (!enter())
        return;
    strike_off(blocks_take(block));
    leave();
}

struct block memory_resizing(const void *block)
{
    if (!enter())
        return (struct block){};
    struct block old = blocks_take(block);
    leave();
    return old;
}

void memory_resized(struct block old, bool was_freed)
{
    if (!enter())
        return;
    if (was_freed)
        strike_off(old);
    else
        keep(old);
    leave();
}

/* An allocator that is bound before us gets the program's calls. One that only wraps passes them on. */
static bool calls_reach_us(void)
{
    void *(*allocate)(size_t) = dlsym(RTLD_DEFAULT, "malloc");
    void (*release)(void *) = dlsym(RTLD_DEFAULT, "free");
    volatile uint64_t *position = &sampler.position;
    uint64_t before = *position;
    release(allocate(1));
    return *position != before;
}

static const char *obstacle(void)
{
    if (binding_is_sanitizers())
        return "the heap of a program with a sanitizer is not measured; its resident size is";
    if (calls_reach_us())
        return nullptr;
    Dl_info place = {};
    dladdr(dlsym(RTLD_DEFAULT, "malloc"), &place);
    if (place.dli_fname && strstr(place.dli_fname, ".so"))
        return "a heap was not measured, as its allocator is before rankprof in LD_PRELOAD; put it last";
    return "a heap was not measured, as its allocator is inside the executable; link that dynamically";
}

static void open_books(struct thread *thread)
{
    has_books = heap_begin_process(thread);
    if (has_books)
        resident_begin_process(why_unseen);
    if (!has_books || why_unseen) {
        ledger_note(why_unseen ?: "a process's memory was not measured, as the raw file had no room");
        memory_stand_aside();
    }
}

/* After the collector's and the other probes', as this library is the first. */
__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    struct thread *thread = process.ended ? nullptr : this_thread;
    own_work++;
    binding_complete();
    if (thread) {
        why_unseen = obstacle();
        open_books(thread);
    }
    if (thread && enter()) {
        blocks_begin();
        early_hand_over(thread);
        STORE(&memory_state, MEMORY_COUNTING);
        leave();
    } else {
        memory_stand_aside();
    }
    own_work--;
    errno = saved_errno;
}

/* The first thread of a program is left to the constructor. */
static void begin_thread(struct thread *thread)
{
    if (thread->tid != process.pid || !has_books)
        return;
    if (is_busy) {
        ledger_note("a child's heap was not measured, as a signal handler forked it inside malloc or free");
        memory_stand_aside();
    } else {
        blocks_begin_in_child();
    }
    sampler_restart();
    open_books(thread);
}

static void end_process(void)
{
    memory_stand_aside();
    if (!has_books)
        return;
    if (steering_is_open())
        resident_end_process();
    heap_end_process();
}

static void sampled(struct thread *, uint64_t now, uint64_t)
{
    if (!has_books)
        return;
    resident_catch_peak(now);
    resident_follow(now);
}

PROBE(memory) = {.begin_thread = begin_thread, .end_process = end_process, .sampled = sampled};
