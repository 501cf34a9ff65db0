/* Programs with signal arrangements of their own. */
#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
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
    CHECK(setitimer(ITIMER_PROF, &(struct itimerval){{0, 50000}, {0, 50000}}, NULL) == 0);
    marked_work(MARKED_MS);
    CHECK(received[SIGPROF] >= 1 && received[SIGPROF] <= 12);
}

HAZARD(all_handlers_reset)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction before;
        if (can_be_caught(number) && sigaction(number, NULL, &before) == 0)
            CHECK(before.sa_handler == SIG_DFL || before.sa_handler == SIG_IGN);
        signal(number, SIG_IGN);
        CHECK(!can_be_caught(number) || signal(number, SIG_DFL) == SIG_IGN);
    }
    marked_work(MARKED_MS);
}

HAZARD(all_handlers_reset_past_libc)
{
    const uint64_t disposition[4] = {0};
    for (int number = 1; number < NSIG; number++)
        syscall(SYS_rt_sigaction, number, disposition, NULL, 8);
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
    CHECK(pthread_sigmask(SIG_SETMASK, &all, NULL) == 0);
}

static void *work_with_all_blocked(void *unused)
{
    marked_work(MARKED_MS / 2.0);
    sigset_t blocked, pending;
    CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && sigpending(&pending) == 0);
    for (int number = 1; number < NSIG; number++)
        CHECK(!can_be_caught(number) || (sigismember(&blocked, number) && !sigismember(&pending, number)));
    return unused;
}

HAZARD(all_signals_blocked)
{
    block_all();
    in_threads(1, work_with_all_blocked, NULL);
    work_with_all_blocked(NULL);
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
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, 8);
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
    CHECK(pthread_create(&waiter, NULL, wait_for_signals, NULL) == 0);
    const int sent[] = {SIGUSR1, SIGURG, SIGTERM};
    for (size_t i = 0; i < ARRAY_SIZE(sent); i++) {
        marked_work(MARKED_MS / 6.0);
        kill(getpid(), sent[i]);
        while (!received[sent[i]])
            usleep(1000);
    }
    pthread_join(waiter, NULL);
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

static void *work_at_end_of_stack(void *unused)
{
    pthread_attr_t attributes;
    void *lowest;
    size_t size;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    pthread_attr_getstack(&attributes, &lowest, &size);
    volatile char filler[(char *)&size - (char *)lowest - 1024];
    filler[0] = 1;
    marked_work((double)MARKED_MS * filler[0]);
    NO_TAIL_CALL();
    return unused;
}

HAZARD(tiny_thread_stack)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN)) == 0);
    in_threads(1, work_at_end_of_stack, &attributes);
}

/* Above a page that cannot be written. */
static stack_t install_alternate_stack(size_t size)
{
    size_t page = (size_t)getpagesize();
    char *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t wanted = {.ss_sp = memory + page, .ss_size = size}, seen;
    CHECK(mprotect(memory, page, PROT_NONE) == 0);
    while (sigaltstack(&wanted, &seen) != 0)
        CHECK(errno == ENOMEM && (wanted.ss_size += 256) <= (size + page - 1) / page * page + page);
    CHECK(seen.ss_flags == SS_DISABLE && sigaltstack(NULL, &seen) == 0);
    CHECK(seen.ss_sp == wanted.ss_sp && seen.ss_size == wanted.ss_size && seen.ss_flags == 0);
    return wanted;
}

HAZARD(tiny_alternate_stack)
{
    install_alternate_stack(2048);
    marked_work(MARKED_MS / 2.0);
    stack_t seen;
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    CHECK(sigaltstack(NULL, &seen) == 0);
    CHECK(seen.ss_flags == SS_DISABLE);
    marked_work(MARKED_MS / 2.0);
}

static stack_t alternate;

static void fill_alternate_stack(int number)
{
    size_t room = (uintptr_t)&number - (uintptr_t)alternate.ss_sp;
    CHECK(room < alternate.ss_size);
    volatile char filler[room - 1024];
    filler[0] = 20;
    BURN(filler[0]);
}

HAZARD(full_alternate_stack)
{
    alternate = install_alternate_stack(32768);
    struct sigaction action = {.sa_handler = fill_alternate_stack, .sa_flags = SA_ONSTACK}, installed;
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0 && sigaction(SIGUSR1, NULL, &installed) == 0);
    CHECK(!sigismember(&installed.sa_mask, SIGURG));
    marked_work(MARKED_MS);
    raise(SIGUSR1);
}

HAZARD(death_by_signal)
{
    marked_work(MARKED_MS);
    signal(SIGURG, count_signal);
    raise((int)strtol(hazard_arguments[2], NULL, 10));
}
