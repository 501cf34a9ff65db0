/* Small stacks, alternate stacks, and handlers that ask for one. */
#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "tests/collector/hazards/hazards.h"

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
    char *memory = mmap(nullptr, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t wanted = {.ss_sp = memory + page, .ss_size = size}, seen;
    CHECK(mprotect(memory, page, PROT_NONE) == 0);
    while (sigaltstack(&wanted, &seen) != 0)
        CHECK(errno == ENOMEM && (wanted.ss_size += 256) <= (size + page - 1) / page * page + page);
    CHECK(seen.ss_flags == SS_DISABLE && sigaltstack(nullptr, &seen) == 0);
    CHECK(seen.ss_sp == wanted.ss_sp && seen.ss_size == wanted.ss_size && seen.ss_flags == 0);
    return wanted;
}

HAZARD(tiny_alternate_stack)
{
    install_alternate_stack(2048);
    marked_work(MARKED_MS / 2.0);
    stack_t seen;
    CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, nullptr) == 0);
    CHECK(sigaltstack(nullptr, &seen) == 0);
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
    CHECK(sigaction(SIGUSR1, &action, nullptr) == 0 && sigaction(SIGUSR1, nullptr, &installed) == 0);
    CHECK(!sigismember(&installed.sa_mask, SIGURG));
    marked_work(MARKED_MS);
    raise(SIGUSR1);
}

static void handle_on_stack(int number, void (*handler)(int), int flags)
{
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK | flags},
                    nullptr) == 0);
}

static char crash_stack[65536];

static void *work_with_crash_stack(void *unused)
{
    CHECK(sigaltstack(&(stack_t){.ss_sp = crash_stack, .ss_size = sizeof crash_stack}, nullptr) == 0);
    marked_work(MARKED_MS / 4.0);
    return unused;
}

/* Whoever shares or frees such a stack gets away with it, as long as nothing crashes. */
HAZARD(alternate_stack_for_crashes_only)
{
    handle_on_stack(SIGSEGV, _exit, 0);
    in_threads(4, work_with_crash_stack, nullptr);
    for (size_t i = 0; i < sizeof crash_stack; i++)
        CHECK(!((volatile char *)crash_stack)[i]);
}

static void checkpoint(int number)
{
    volatile char buffer[512 << 10];
    for (size_t i = sizeof buffer; i--;)
        buffer[i] = (char)number;
    marked_work(MARKED_MS);
    NO_TAIL_CALL();
}

HAZARD(large_handler_with_no_alternate_stack)
{
    handle_on_stack(SIGUSR1, checkpoint, 0);
    raise(SIGUSR1);
}

static jmp_buf recovery;

static void recover(int number)
{
    longjmp(recovery, number);
}

HAZARD(jump_out_of_handler)
{
    install_alternate_stack(32768);
    handle_on_stack(SIGFPE, recover, SA_NODEFER);
    if (!setjmp(recovery))
        raise(SIGFPE);
    marked_work(MARKED_MS);
}

static void note_stack(int number)
{
    CHECK((uintptr_t)&number - (uintptr_t)alternate.ss_sp < alternate.ss_size);
}

/* As coroutine libraries do; here the handler comes before the stack. */
HAZARD(signal_to_reach_a_new_stack)
{
    handle_on_stack(SIGUSR2, note_stack, 0);
    alternate = install_alternate_stack(32768);
    raise(SIGUSR2);
    marked_work(MARKED_MS);
}
