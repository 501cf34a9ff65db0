/* Another preloaded tool, whose wrappers allocate and lock, and so must never be entered by a sample. It
 * is also an allocator that calls our wrappers while it starts, as jemalloc does. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/util.h"

void *__libc_malloc(size_t size);

static thread_local bool starting __attribute__((tls_model("initial-exec")));

/* Only the collector's handler runs with every signal blocked, libc's own included. */
static void refuse_samples(void)
{
    uint64_t mask = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &mask, sizeof mask);
    if (mask == (UINT64_MAX & ~(1 << (SIGKILL - 1) | 1 << (SIGSTOP - 1))))
        _exit(99);
}

static void *idle(void *argument)
{
    return argument;
}

EXPORTED void *malloc(size_t size)
{
    static bool started;
    if (starting)
        _exit(98);
    if (!started) {
        started = starting = true;
        sigset_t mask;
        pthread_t thread;
        pthread_sigmask(SIG_BLOCK, nullptr, &mask);
        sigaction(SIGUSR1, nullptr, &(struct sigaction){});
        if (pthread_create(&thread, nullptr, idle, nullptr) == 0)
            pthread_detach(thread);
        starting = false;
    }
    refuse_samples();
    return __libc_malloc(size);
}

__attribute__((constructor)) static void allocate_early(void)
{
    void *volatile block = malloc(1);
    free(block);
}

#define WRAP(name)                                                                                           \
    EXPORTED long wrapped_##name(long a, long b, long c, long d, long e, long f) __asm__(#name);             \
    long wrapped_##name(long a, long b, long c, long d, long e, long f)                                      \
    {                                                                                                        \
        refuse_samples();                                                                                    \
        return ((long (*)(long, long, long, long, long, long))dlsym(RTLD_NEXT, #name))(a, b, c, d, e, f);    \
    }

WRAP(open)
WRAP(mmap)
WRAP(close)
WRAP(memcpy)
WRAP(memset)
WRAP(clock_gettime)
WRAP(pthread_mutex_lock)
