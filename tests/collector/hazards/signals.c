/* Programs with signal arrangements of their own. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "tests/collector/hazards/hazards.h"

static volatile sig_atomic_t received[NSIG];

static void count_signal(int number)
{
    received[number]++;
}

static bool can_be_caught(int number)
{
    return number != SIGKILL && number != SIGSTOP && (number <= SIGSYS || number >= SIGRTMIN);
}

HAZARD(own_sigprof)
{
    signal(SIGPROF, count_signal);
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){{0, 50000}, {0, 50000}}, nullptr) == 0);
    marked_work(MARKED_MS);
    CHECK(received[SIGPROF] >= 1 && received[SIGPROF] <= 12);
}

HAZARD(all_handlers_reset)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction before;
        if (can_be_caught(number) && sigaction(number, nullptr, &before) == 0)
            CHECK(before.sa_handler == SIG_DFL || before.sa_handler == SIG_IGN);
        signal(number, SIG_IGN);
        CHECK(!can_be_caught(number) || signal(number, SIG_DFL) == SIG_IGN);
    }
    marked_work(MARKED_MS);
}

HAZARD(all_handlers_reset_past_libc)
{
    const uint64_t disposition[4] = {};
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, disposition, nullptr, 8);
    marked_work(MARKED_MS);
}

HAZARD(all_signals_handled)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, count_signal);
    marked_work(MARKED_MS);
    for (int number = 1; number < NSIG; number++)
        CHECK(!can_be_caught(number) || (raise(number) == 0 && received[number] == 1));
}

static void block_all(void)
{
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_SETMASK, &all, nullptr) == 0);
}

static void *work_with_all_blocked(void *unused)
{
    marked_work(MARKED_MS / 2.0);
    sigset_t blocked, pending;
    CHECK(sigprocmask(SIG_BLOCK, nullptr, &blocked) == 0 && sigpending(&pending) == 0);
    for (int number = 1; number < NSIG; number++)
        CHECK(!can_be_caught(number) || (sigismember(&blocked, number) && !sigismember(&pending, number)));
    return unused;
}

HAZARD(all_signals_blocked)
{
    block_all();
    in_threads(1, work_with_all_blocked, nullptr);
    work_with_all_blocked(nullptr);
}

DISTINCT static void hidden_work(void)
{
    BURN(MARKED_MS);
}

HAZARD(all_signals_blocked_past_libc)
{
    uint64_t all = UINT64_MAX, before;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, 8);
    hidden_work();
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, 8);
    marked_work(MARKED_MS);
}

static void *wait_for_signals(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    for (int number = 0; number != SIGTERM; received[number]++) {
        marked_work(MARKED_MS / 6.0);
        CHECK(sigwait(&all, &number) == 0);
        printf("got %d\n", number);
    }
    return unused;
}

HAZARD(sigwait_on_all)
{
    block_all();
    pthread_t waiter;
    CHECK(pthread_create(&waiter, nullptr, wait_for_signals, nullptr) == 0);
    const int sent[] = {SIGUSR1, SIGURG, SIGTERM};
    for (size_t i = 0; i < ARRAY_SIZE(sent); i++) {
        marked_work(MARKED_MS / 6.0);
        kill(getpid(), sent[i]);
        while (!received[sent[i]])
            usleep(1000);
    }
    pthread_join(waiter, nullptr);
}

HAZARD(signalfd_on_all)
{
    sigset_t all;
    sigfillset(&all);
    block_all();
    int fd = signalfd(-1, &all, SFD_NONBLOCK);
    struct signalfd_siginfo signal;
    for (int i = 0; i < 100; i++) {
        marked_work(MARKED_MS / 100.0);
        CHECK(read(fd, &signal, sizeof signal) < 0 && errno == EAGAIN);
    }
}

HAZARD(all_signals_handled_by_old_calls)
{
    sighandler_t (*set)(int, sighandler_t) = dlsym(RTLD_DEFAULT, hazard_arguments[2]);
    for (int number = 1; number < NSIG; number++)
        set(number, count_signal);
    marked_work(MARKED_MS);
    for (int number = 1; number < NSIG; number++)
        CHECK(!received[number]);
}

HAZARD(death_by_signal)
{
    marked_work(MARKED_MS);
    signal(SIGURG, count_signal);
    raise((int)strtol(hazard_arguments[2], nullptr, 10));
}
