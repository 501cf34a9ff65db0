/* The kernel without libc, whose functions the program or another tool may have replaced by ones that
 * allocate or lock. All of it is safe in the signal handler and leaves errno alone. */
#pragma once

#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>

#include "collector/arch.h"
#include "common/util.h"

/* SYS(name, arguments...) returns what the kernel does: a negated errno on failure. A null pointer is 0. */
#define SYS(...) SYS_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(name, a, b, c, d, e, f, ...)                                                              \
    arch_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define LOAD(place) __atomic_load_n(place, __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define ADD(place, amount) __atomic_fetch_add(place, amount, __ATOMIC_RELAXED)
#define EXCHANGE(place, value) __atomic_exchange_n(place, value, __ATOMIC_ACQ_REL)
#define SET_BITS(place, bits) __atomic_fetch_or(place, bits, __ATOMIC_RELAXED)
/* On failure *expected becomes what was found. */
#define REPLACE(place, expected, value)                                                                      \
    __atomic_compare_exchange_n(place, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE)
#define RAISE_TO(place, value)                                                                               \
    for (typeof(*(place)) seen = LOAD(place); seen < (value) && !REPLACE(place, &seen, value);)

/* Marks what the collector shares with the probes, under a name that no program uses. */
#define SHARED(name) __asm__("rankprof_" #name) __attribute__((visibility("default")))

/* Other kinds of thread-local storage allocate on first use. */
#define THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number) - 1))
#define ALL_SIGNALS UINT64_MAX

/* The smallest page, and so a range of addresses that is mapped as a whole or not at all. */
#define SYS_PAGE ((uintptr_t)4096)

extern uintptr_t sys_page_size SHARED(sys_page_size);

/* libc's own clock_gettime, which needs no system call for the time of day. nullptr until it is found. */
extern int (*sys_fast_clock)(clockid_t, struct timespec *);

uint64_t sys_clock(clockid_t clock) SHARED(sys_clock);
uint64_t sys_time_of_day(void) SHARED(sys_time_of_day);
uint64_t sys_steady_time(void) SHARED(sys_steady_time);

/* Changes the real signal mask, and returns the one before. */
uint64_t sys_mask(int how, uint64_t signals) SHARED(sys_mask);

/* Set during that: a signal that arrives then was held back, and says nothing of where its time went. */
extern THREAD_LOCAL volatile bool sys_is_masking;

/* Copies from memory that may not be mapped. */
bool sys_peek(void *destination, uintptr_t source, size_t size) SHARED(sys_peek);

void sys_call_on_stack(void *argument, void (*function)(void *), void *top);
void sys_signal_restorer(void);

uint64_t sys_limit(int resource) SHARED(sys_limit);

/* nullptr on failure. */
void *sys_map(size_t size, int flags, int fd) SHARED(sys_map);

static inline uint64_t sys_nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t excess(uint64_t amount, uint64_t over)
{
    return amount > over ? amount - over : 0;
}

/* In units of 2^-32, for a quotient below 2^32. Outside the signal handler, floating point would raise the
 * program's flags and traps. */
static inline uint64_t ratio(uint64_t dividend, uint64_t divisor)
{
    for (; dividend >> 32; dividend /= 2)
        divisor /= 2;
    return (dividend << 32) / MAX(divisor, 1);
}

static inline uint64_t times_ratio(uint64_t amount, uint64_t factor)
{
    return (uint64_t)((unsigned __int128)amount * factor >> 32);
}
