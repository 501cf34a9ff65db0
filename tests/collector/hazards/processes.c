/* fork, exec, threads that come and go, and ways to end. */
#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <threads.h>

#include "tests/collector/hazards/hazards.h"

static void fork_and_work(double milliseconds)
{
    pid_t child = fork();
    if (child == 0) {
        marked_work(milliseconds);
        _exit(0);
    }
    wait_for_success(child);
}

HAZARD(forked_children)
{
    for (int i = 0; i < 4; i++)
        fork_and_work(MARKED_MS / 4.0);
}

/* So many mappings that each fork outlasts several periods. */
HAZARD(slow_fork)
{
    size_t page = (size_t)getpagesize(), count = 20000;
    char *memory = mmap(nullptr, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    memory[0] = 1;
    for (size_t i = 0; i < count; i += 2)
        CHECK(mprotect(memory + i * page, page, PROT_READ) == 0);
    fork_and_work(MARKED_MS / 2.0);
    fork_and_work(MARKED_MS / 2.0);
}

static void fork_briefly(void)
{
    pid_t child = fork();
    if (child == 0) {
        BURN(1);
        _exit(0);
    }
    wait_for_success(child);
}

HAZARD(fork_beside_threads)
{
    during_marked_work(fork_briefly);
}

static volatile sig_atomic_t is_child, has_forked;

static void fork_and_return(int)
{
    int saved_errno = errno;
    pid_t child = fork();
    is_child = child == 0;
    if (child)
        wait_for_success(child);
    has_forked = true;
    errno = saved_errno;
}

/* A long path keeps a probe busy in its search for most of the time. */
DISTINCT static void call_from_depth(int depth) // NOLINT(misc-no-recursion)
{
    if (depth) {
        call_from_depth(depth - 1);
    } else {
        while (!has_forked)
            CHECK(write(-1, "", 0) < 0);
    }
    __asm__ volatile("");
}

static void allocate_until_forked(void)
{
    while (!has_forked) {
        void *volatile block = malloc(50'000);
        free(block);
    }
}

HAZARD(fork_in_handler)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = fork_and_return}, nullptr);
    for (int round = 0; round < 72; round++) {
        has_forked = false;
        ualarm(300, 0);
        if (round % 6)
            allocate_until_forked();
        else
            call_from_depth(200);
        if (is_child)
            _exit(0);
    }
}

/* The last image has no collector, and inherits a blocked signal if one was pending. */
HAZARD(exec_chain)
{
    char left[24];
    long count = strtol(hazard_arguments[2], nullptr, 10);
    marked_work(MARKED_MS / 10.0);
    snprintf(left, sizeof left, "%ld", count - 1);
    if (count > 1)
        execl(hazard_arguments[0], hazard_arguments[0], "exec_chain", left, nullptr);

    uint64_t all = UINT64_MAX;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, nullptr, 8);
    BURN(10);
    execle(hazard_arguments[0], hazard_arguments[0], "unblock_all", nullptr, (char *[]){nullptr});
}

HAZARD(unblock_all)
{
    sigset_t none;
    sigemptyset(&none);
    CHECK(sigprocmask(SIG_SETMASK, &none, nullptr) == 0);
}

HAZARD(vfork_and_spawn)
{
    char *arguments[] = {hazard_arguments[0], "plain_work", "50", nullptr};
    pid_t child;
    CHECK(posix_spawn(&child, arguments[0], nullptr, nullptr, arguments, environ) == 0);
    wait_for_success(child);
    for (volatile int fails = 0; fails < 2; fails++) {
        /* NOLINTBEGIN(*.vfork,*.Vfork,bugprone-unsafe-functions): the hazard */
        child = vfork();
        if (child == 0) {
            signal(SIGURG, SIG_IGN);
            execv(fails ? "/" : arguments[0], arguments);
            _exit(0);
        }
        /* NOLINTEND(*.vfork,*.Vfork,bugprone-unsafe-functions) */
        wait_for_success(child);
    }
    CHECK(signal(SIGURG, SIG_DFL) == SIG_DFL);
    marked_work(MARKED_MS - 100);
}

HAZARD(no_other_thread_or_child)
{
    marked_work(MARKED_MS);
    DIR *threads = opendir("/proc/self/task");
    int count = 0;
    CHECK(threads);
    for (struct dirent *entry; (entry = readdir(threads));)
        count += entry->d_name[0] != '.';
    closedir(threads);
    CHECK(count == 1 && waitpid(-1, nullptr, WNOHANG | __WALL) < 0 && errno == ECHILD);
}

static int c11_body(void *)
{
    marked_work(MARKED_MS / 4.0);
    return -7;
}

static void *exit_early(void *unused)
{
    marked_work(MARKED_MS / 4.0);
    pthread_exit(unused);
}

static void *await_cancellation(void *unused)
{
    marked_work(MARKED_MS / 4.0);
    pause();
    return unused;
}

static void *outlive_first_thread(void *first)
{
    pthread_join((pthread_t)first, nullptr);
    marked_work(MARKED_MS / 4.0);
    puts("done");
    return nullptr;
}

HAZARD(threads_ending_every_way)
{
    thrd_t c11;
    int result = 0;
    CHECK(thrd_create(&c11, c11_body, nullptr) == thrd_success && thrd_join(c11, &result) == thrd_success);
    CHECK(result == -7);
    in_threads(1, exit_early, nullptr);
    pthread_t thread;
    void *ending = nullptr;
    CHECK(pthread_create(&thread, nullptr, await_cancellation, nullptr) == 0 && pthread_cancel(thread) == 0);
    CHECK(pthread_join(thread, &ending) == 0 && ending == PTHREAD_CANCELED);
    CHECK(pthread_create(&thread, nullptr, outlive_first_thread, (void *)pthread_self()) == 0);
    pthread_exit(nullptr);
}

static void *flush_for_ever(void *stream)
{
    while (fputc('x', stream) != EOF && fflush(stream) == 0) {
    }
    return nullptr;
}

/* It is samples at code that was not unwound before that matter, so each process starts afresh. */
HAZARD(cancelled_in_a_sample)
{
    for (int round = 0; round < 10; round++) {
        pid_t child = fork();
        for (int i = 0; child == 0 && i < 30; i++) {
            FILE *stream = tmpfile();
            pthread_t thread;
            CHECK(stream && pthread_create(&thread, nullptr, flush_for_ever, stream) == 0);
            usleep(300);
            CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, nullptr) == 0);
            CHECK(ftrylockfile(stream) == 0);
            funlockfile(stream);
            fclose(stream);
        }
        if (child == 0)
            _exit(0);
        wait_for_success(child);
    }
}

static double brief_milliseconds;

static void *brief_work(void *unused)
{
    marked_work(brief_milliseconds);
    return unused;
}

/* COUNT MILLISECONDS AT_ONCE */
HAZARD(short_threads)
{
    long at_once = strtol(hazard_arguments[4], nullptr, 10);
    brief_milliseconds = strtod(hazard_arguments[3], nullptr);
    for (long count = strtol(hazard_arguments[2], nullptr, 10); count > 0; count -= at_once)
        in_threads((size_t)at_once, brief_work, nullptr);
}

DISTINCT static void *longer_work(void *unused)
{
    BURN(10);
    return unused;
}

HAZARD(short_and_longer_threads)
{
    brief_milliseconds = 1;
    for (int round = 0; round < 300; round++) {
        in_threads(1, brief_work, nullptr);
        in_threads(1, longer_work, nullptr);
    }
}

static void *wait_for_all(void *all_started)
{
    pthread_barrier_wait(all_started);
    return nullptr;
}

HAZARD(many_small_threads)
{
    pthread_t threads[1000];
    pthread_attr_t attributes;
    pthread_barrier_t all_started;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 128 << 10);
    pthread_barrier_init(&all_started, nullptr, ARRAY_SIZE(threads));
    for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
        CHECK(pthread_create(&threads[i], &attributes, wait_for_all, &all_started) == 0);
    for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
        pthread_join(threads[i], nullptr);
}

HAZARD(work_then_run)
{
    marked_work(MARKED_MS);
    pid_t child;
    CHECK(posix_spawnp(&child, hazard_arguments[2], nullptr, nullptr, hazard_arguments + 2, environ) == 0);
    wait_for_success(child);
}

HAZARD(quick_end)
{
    quick_exit(0);
}

/* COUNT MILLISECONDS; every third is killed, and so never gives its slot back. */
HAZARD(short_processes)
{
    for (long count = strtol(hazard_arguments[2], nullptr, 10); count > 0; count--) {
        pid_t child = fork();
        if (child == 0) {
            marked_work(strtod(hazard_arguments[3], nullptr));
            if (count % 3 == 0)
                raise(SIGKILL);
            _exit(0);
        }
        CHECK(waitpid(child, nullptr, 0) == child);
    }
}

static void work_at_exit(void)
{
    marked_work(MARKED_MS);
}

static void *spin(void *unused)
{
    BURN(1e9);
    return unused;
}

HAZARD(exit_with_threads_running)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, nullptr, spin, nullptr) == 0 && atexit(work_at_exit) == 0);
    exit(3);
}
