/* Sleeps, and calls on descriptors, files and signals. */
#include <fcntl.h>
#include <linux/futex.h>

#include "collector/wallclock/wrap.h"

// clang-format off
#define BLOCKING_CALLS(X)                                                                                    \
    X(sleep) X(usleep) X(nanosleep) X(clock_nanosleep) X(thrd_sleep)                                         \
    X(pause) X(sigsuspend) X(sigwait) X(sigwaitinfo) X(sigtimedwait)                                         \
    X(select) X(pselect) X(ppoll) X(__ppoll_chk) X(epoll_pwait2)                                             \
    X(read) X(__read_chk) X(pread) X(pread64) X(__pread_chk) X(__pread64_chk)                                \
    X(readv) X(preadv) X(preadv64) X(preadv2) X(preadv64v2) X(eventfd_read)                                  \
    X(write) X(pwrite) X(pwrite64) X(writev) X(pwritev) X(pwritev64) X(pwritev2) X(pwritev64v2)              \
    X(sendfile) X(sendfile64) X(splice) X(copy_file_range) X(ioctl) X(tcdrain)                               \
    X(aio_suspend) X(aio_suspend64)                                                                          \
    X(accept) X(accept4) X(connect) X(getaddrinfo) X(gethostbyname)                                          \
    X(recv) X(__recv_chk) X(recvfrom) X(recvmsg) X(recvmmsg)                                                 \
    X(send) X(sendto) X(sendmsg) X(sendmmsg)                                                                 \
    X(open) X(open64) X(__open_2) X(__open64_2) X(openat) X(openat64) X(__openat_2) X(__openat64_2)          \
    X(creat) X(creat64) X(close) X(flock) X(lockf) X(lockf64)                                                \
    X(fsync) X(fdatasync) X(sync) X(syncfs) X(sync_file_range) X(msync)                                      \
    X(truncate) X(truncate64) X(ftruncate) X(ftruncate64)                                                    \
    X(fallocate) X(fallocate64) X(posix_fallocate) X(posix_fallocate64)                                      \
    X(access) X(faccessat) X(statx) X(mkdir) X(mkdirat) X(rmdir) X(opendir) X(readdir) X(readdir64)          \
    X(unlink) X(unlinkat) X(remove) X(rename) X(renameat)                                                    \
    X(__xstat) X(__xstat64) X(__lxstat) X(__lxstat64) X(__fxstat) X(__fxstat64)                              \
    X(__fxstatat) X(__fxstatat64)                                                                            \
    X(stat) X(stat64) X(lstat) X(lstat64) X(fstat) X(fstat64) X(fstatat) X(fstatat64)                        \
    X(msgrcv) X(msgsnd) X(semop) X(semtimedop) X(mq_receive) X(mq_timedreceive) X(mq_send) X(mq_timedsend)
// clang-format on
BLOCKING_CALLS(WRAP)

#define WRAP_SEVEN(name)                                                                                     \
    WRAPPER(long, name, (WORDS, long g))                                                                     \
    {                                                                                                        \
        struct next *next = WRAPPED(name);                                                                   \
        return TIMED(next->original, ((long (*)(long, ...))next_required(next))(a, b, c, d, e, f, g));       \
    }
WRAP_SEVEN(getnameinfo)
WRAP_SEVEN(__recvfrom_chk)

static bool waits_for_lock(int command)
{
    return command == F_SETLKW || command == F_OFD_SETLKW;
}

/* X(name, is_quick). MPI libraries spin on these with no timeout. */
#define SOMETIMES_BLOCKING_CALLS(X)                                                                          \
    X(poll, (int)c == 0)                                                                                     \
    X(__poll_chk, (int)c == 0)                                                                               \
    X(epoll_wait, (int)d == 0)                                                                               \
    X(epoll_pwait, (int)d == 0)                                                                              \
    X(fcntl, !waits_for_lock((int)b))                                                                        \
    X(fcntl64, !waits_for_lock((int)b))
SOMETIMES_BLOCKING_CALLS(WRAP_UNLESS)

/* A thread that is killed here was running, so the call must not be taken for one that hangs. */
static long yield(WORDS, struct next *next)
{
    CALL_ENTER(call, next->original);
    if (call.amounts)
        call.amounts[WAIT_IS_OPEN] = false;
    long result = PASS_ON(next);
    account_leave(&call);
    return result;
}

#define WRAP_YIELD(name)                                                                                     \
    WRAPPER(long, name, (WORDS))                                                                             \
    {                                                                                                        \
        return yield(a, b, c, d, e, f, WRAPPED(name));                                                       \
    }
WRAP_YIELD(sched_yield)
WRAP_YIELD(thrd_yield)

/* Others are left alone: some return twice, or on another stack, or are made where little else is safe. */
static bool can_block(long number, long second_argument)
{
    switch (number) {
    case SYS_futex: {
        int operation = (int)second_argument & FUTEX_CMD_MASK;
        return operation != FUTEX_WAKE && operation != FUTEX_WAKE_BITSET && operation != FUTEX_WAKE_OP;
    }
    // clang-format off
#ifdef SYS_poll
    case SYS_poll: case SYS_select: case SYS_epoll_wait: case SYS_pause: case SYS_open:
#endif
#ifdef SYS_io_uring_enter
    case SYS_io_uring_enter:
#endif
#ifdef SYS_futex_waitv
    case SYS_futex_waitv: case SYS_epoll_pwait2:
#endif
    case SYS_nanosleep: case SYS_clock_nanosleep: case SYS_rt_sigsuspend: case SYS_rt_sigtimedwait:
    case SYS_ppoll: case SYS_pselect6: case SYS_epoll_pwait: case SYS_io_getevents: case SYS_io_submit:
    case SYS_read: case SYS_readv: case SYS_pread64: case SYS_write: case SYS_writev: case SYS_pwrite64:
    case SYS_accept: case SYS_accept4: case SYS_connect: case SYS_recvfrom: case SYS_recvmsg:
    case SYS_sendto: case SYS_sendmsg: case SYS_openat: case SYS_fsync: case SYS_fdatasync: case SYS_flock:
    case SYS_wait4: case SYS_waitid: case SYS_getrandom: case SYS_membarrier:
        // clang-format on
        return true;
    default:
        return false;
    }
}

WRAPPER(long, syscall, (long number, WORDS))
{
    struct next *next = WRAPPED(syscall);
    typeof(wrap_syscall) *function = next_required(next);
    if (!can_block(number, b)) __attribute__
        ((musttail)) return function(number, a, b, c, d, e, f);
    return TIMED(next->original, function(number, a, b, c, d, e, f));
}

/* The usual way to put a time limit on a call is to jump out of it from a signal handler. */
#define WRAP_JUMP(name)                                                                                      \
    WRAPPER(long, name, (WORDS))                                                                             \
    {                                                                                                        \
        account_abandon();                                                                                   \
        return PASS_ON(WRAPPED(name));                                                                       \
    }
WRAP_JUMP(longjmp)
WRAP_JUMP(_longjmp)
WRAP_JUMP(siglongjmp)
WRAP_JUMP(__longjmp_chk)
