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
