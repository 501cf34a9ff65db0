/* Programs with libraries of their own by the names of ours, and with a sandbox. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "tests/collector/hazards/hazards.h"

HAZARD(own_copies_of_our_libraries)
{
    CHECK(!dlerror());
    CHECK(!dlopen("liblzma.so.5", RTLD_NOW | RTLD_NOLOAD) &&
          !dlopen("libunwind.so.8", RTLD_NOW | RTLD_NOLOAD));
    CHECK(!dlsym(RTLD_DEFAULT, "_Unwind_Resume"));
    /* Found through the program's run path, which a wrapper of dlopen would lose. */
    CHECK(dlopen("alpha.so", RTLD_NOW));
    marked_work(MARKED_MS);
}

static pthread_barrier_t both_worked;

/* As libseccomp does it, with another thread at work and a filter that kills for all it does not list. */
static void *work_in_sandbox(void *index)
{
#define ALLOW(name)                                                                                          \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
    struct sock_filter filter[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
                                   ALLOW(clock_gettime),
                                   ALLOW(exit_group),
                                   ALLOW(futex),
                                   ALLOW(rt_sigreturn),
                                   ALLOW(write),
                                   BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
    struct sock_fprog program = {ARRAY_SIZE(filter), filter};
    marked_work(MARKED_MS / 2.0);
    pthread_barrier_wait(&both_worked);
    CHECK(index || (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                    syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0));
    BURN(index ? 1e9 : MARKED_MS);
    CHECK(write(STDOUT_FILENO, "done\n", 5) == 5);
    exit(0);
}

HAZARD(own_sandbox)
{
    pthread_barrier_init(&both_worked, nullptr, 2);
    in_threads(2, work_in_sandbox, nullptr);
}

/* As container runtimes do by default. Runs the rest of the arguments. */
HAZARD(in_sandbox)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
    };
    struct sock_fprog program = {ARRAY_SIZE(filter), filter};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
    CHECK(execv(hazard_arguments[2], hazard_arguments + 2) == 0);
}

HAZARD(library_churn)
{
    while (thread_milliseconds() < 1000)
        CHECK(dlclose(dlopen("libresolv.so.2", RTLD_NOW)) == 0);
}
