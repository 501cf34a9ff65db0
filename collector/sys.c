/* Runs in the signal handler. */
#include "collector/sys.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>

uintptr_t sys_page_size;
THREAD_LOCAL volatile bool sys_is_masking;
int (*sys_fast_clock)(clockid_t, struct timespec *);

#define ASSEMBLY_FUNCTION(name, body)                                                                        \
    __asm__(".pushsection .text\n.balign 16\nnop\n.balign 16\n.globl " #name "\n.hidden " #name              \
            "\n.type " #name ", %function\n" #name ":\n" body ".size " #name ", . - " #name "\n.popsection")

ASSEMBLY_FUNCTION(sys_call_on_stack, ".cfi_startproc\n" ARCH_CALL_ON_STACK ".cfi_endproc\n");
ASSEMBLY_FUNCTION(sys_signal_restorer, ARCH_SIGNAL_RESTORER);

uint64_t sys_clock(clockid_t clock)
{
    struct timespec now = {};
    SYS(clock_gettime, clock, &now);
    return sys_nanoseconds(now);
}

static uint64_t read_quickly(clockid_t clock)
{
    struct timespec now;
    return sys_fast_clock && sys_fast_clock(clock, &now) == 0 ? sys_nanoseconds(now) : sys_clock(clock);
}

uint64_t sys_time_of_day(void)
{
    return read_quickly(CLOCK_REALTIME);
}

uint64_t sys_steady_time(void)
{
    return read_quickly(CLOCK_MONOTONIC);
}

uint64_t sys_mask(int how, uint64_t signals)
{
    uint64_t before = 0;
    sys_is_masking = true;
    SYS(rt_sigprocmask, how, &signals, &before, sizeof signals);
    sys_is_masking = false;
    return before;
}

uint64_t sys_limit(int resource)
{
    struct rlimit limit = {};
    SYS(prlimit64, 0, resource, 0, &limit);
    return limit.rlim_cur;
}

void *sys_map(size_t size, int flags, int fd)
{
    long address = SYS(mmap, 0, size, PROT_READ | PROT_WRITE, flags, fd, 0);
    return address < 0 ? nullptr : (void *)address;
}

/* The kernel reads the new mask before it looks at the operation, which here is none. */
static bool is_readable(uintptr_t address)
{
    return address >= SYS_PAGE && SYS(rt_sigprocmask, -1, address & -SYS_PAGE, 0, 8) == -EINVAL;
}

bool sys_peek(void *destination, uintptr_t source, size_t size)
{
    static bool refused;
    if (!LOAD(&refused)) {
        struct iovec local = {destination, size}, remote = {(void *)source, size};
        long copied = SYS(process_vm_readv, SYS(gettid), &local, 1, &remote, 1, 0);
        if (copied != -ENOSYS && copied != -EPERM)
            return copied == (long)size;
        STORE(&refused, true);
    }
    /* Containers often forbid that call. Unlike it, this can lose a race with munmap. */
    if (source + size < source)
        return false;
    for (uintptr_t page = source & -SYS_PAGE; page < source + size; page += SYS_PAGE)
        if (!is_readable(page))
            return false;
    memcpy(destination, (void *)source, size);
    return true;
}
