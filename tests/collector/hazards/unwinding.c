/* Stacks that lead an unwinder astray. */
#include <alloca.h>
#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "tests/collector/hazards/hazards.h"

/* A function (count, junk) that counts down with junk in the frame pointer and where its return address
 * is said to be. */
#if defined(__x86_64__)
#define JUNK_LOOP "push %rbp; push %rsi; mov %rsi, %rbp\n1: dec %rdi; jnz 1b\npop %rsi; pop %rbp; ret\n"
#define CLAIM_JUNK_FRAME ".cfi_def_cfa %rbp, 16\n"
#else
#define JUNK_LOOP                                                                                            \
    "stp x29, x30, [sp, #-16]!; mov x29, x1; mov x30, x1\n1: subs x0, x0, #1; b.ne 1b\n"                     \
    "ldp x29, x30, [sp], #16; ret\n"
#define CLAIM_JUNK_FRAME ".cfi_def_cfa x29, 16; .cfi_offset x30, -8\n"
#endif
__asm__(
    ".text\n.balign 16\n.type junk_loop, %function\njunk_loop: .cfi_startproc\n" CLAIM_JUNK_FRAME JUNK_LOOP
    ".cfi_endproc\n.size junk_loop, . - junk_loop\njunk_loop_end:\n");
extern char junk_loop[] __attribute__((visibility("hidden")));
extern char junk_loop_end[] __attribute__((visibility("hidden")));

static void run_with_junk(void *code)
{
    char *forbidden = mmap(nullptr, 65536, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uintptr_t junk[] = {
        0, 1, 0xdeadbeefdeadbee8, UINTPTR_MAX - 7, (uintptr_t)forbidden, (uintptr_t)code};
    double until = thread_milliseconds() + MARKED_MS;
    for (size_t i = 0; thread_milliseconds() < until; i++)
        ((void (*)(long, uintptr_t))code)(1000000, junk[i % ARRAY_SIZE(junk)]);
    marked_work(MARKED_MS);
}

HAZARD(generated_code)
{
    /* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): the hazard */
    char *code = mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, junk_loop, (uintptr_t)junk_loop_end - (uintptr_t)junk_loop);
    __builtin___clear_cache(code, code + 4096);
    run_with_junk(code);
}

HAZARD(wrong_unwind_table)
{
    run_with_junk(junk_loop);
}

static void *run_plugin(const char *file, const char *function, int (*unload)(void *))
{
    void *plugin = dlopen(beside_program(file), RTLD_NOW);
    CHECK(plugin);
    Dl_info place;
    CHECK(dladdr(dlsym(plugin, function), &place));
    ((void (*)(double))place.dli_saddr)(MARKED_MS / 2.0);
    CHECK(unload(plugin) == 0);
    return place.dli_fbase;
}

static void alternate_plugins(int (*unload)(void *))
{
    for (int round = 0; round < 2; round++) {
        void *alpha = run_plugin("alpha.so", "alpha_work", unload);
        if (run_plugin("beta.so", "beta_work", unload) != alpha)
            fprintf(stderr, "the libraries were not at one address\n");
    }
}

HAZARD(library_replaced)
{
    alternate_plugins(dlclose);
}

HAZARD(library_replaced_past_the_wrapper)
{
    alternate_plugins((int (*)(void *))dlsym(dlopen("libdl.so.2", RTLD_NOW), "dlclose"));
}

HAZARD(library_by_relative_path)
{
    CHECK(chdir(beside_program(".")) == 0);
    void *plugin = dlopen("./alpha.so", RTLD_NOW);
    CHECK(plugin && chdir("/") == 0);
    ((void (*)(double))dlsym(plugin, "alpha_work"))(MARKED_MS);
}

static ucontext_t scheduler, coroutine;

static void coroutine_body(void)
{
    for (;;) {
        marked_work(MARKED_MS / 50.0);
        swapcontext(&coroutine, &scheduler);
    }
}

HAZARD(coroutines)
{
    /* Between unmapped pages, with no room for a signal's frame to speak of. */
    size_t page = (size_t)getpagesize();
    char *memory = mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(memory + page, page, PROT_READ | PROT_WRITE) == 0 && getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = memory + page, .ss_size = page};
    makecontext(&coroutine, coroutine_body, 0);
    for (volatile int i = 0; i < 50; i++)
        swapcontext(&scheduler, &coroutine);
}

DISTINCT static void recurse(long depth)
{
    if (depth)
        recurse(depth - 1);
    else
        marked_work(MARKED_MS);
    NO_TAIL_CALL();
}

HAZARD(recursion)
{
    recurse(strtol(hazard_arguments[2], nullptr, 10));
}

DISTINCT static void with_huge_frame(void)
{
    volatile char array[1 << 20];
    array[0] = 1;
    marked_work((double)MARKED_MS * array[0]);
    NO_TAIL_CALL();
}

DISTINCT static void with_realigned_frame(size_t size)
{
    alignas(256) char aligned[256];
    char *dynamic = alloca(size);
    __asm__ volatile("" ::"r"(aligned), "r"(dynamic) : "memory");
    with_huge_frame();
    NO_TAIL_CALL();
}

DISTINCT static int compare_slowly(const void *left, const void *right)
{
    with_realigned_frame((size_t)(*(const int *)left) + *(const int *)right);
    return 0;
}

HAZARD(odd_frames)
{
    int pair[] = {100, 200};
    qsort(pair, ARRAY_SIZE(pair), sizeof *pair, compare_slowly);
}

DISTINCT static void slow_handler(int)
{
    marked_work(MARKED_MS);
    NO_TAIL_CALL();
}

HAZARD(in_signal_handler)
{
    struct sigaction action = {.sa_handler = slow_handler}, installed;
    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, nullptr) == 0 && sigaction(SIGUSR1, nullptr, &installed) == 0);
    CHECK(sigismember(&installed.sa_mask, SIGURG) && raise(SIGUSR1) == 0);
}

DISTINCT static void branch(unsigned bits, int depth)
{
    if (depth == 0) {
        BURN(0.05);
    } else if (bits & 1) { /* NOLINT(bugprone-branch-clone): two call sites */
        branch(bits >> 1, depth - 1);
        __asm__ volatile("nop");
    } else {
        branch(bits >> 1, depth - 1);
        __asm__ volatile("nop; nop");
    }
}

HAZARD(ever_new_call_paths)
{
    unsigned seed = 1;
    for (double until = thread_milliseconds() + 2 * MARKED_MS; thread_milliseconds() < until;)
        branch((unsigned)rand_r(&seed), 30);
}
