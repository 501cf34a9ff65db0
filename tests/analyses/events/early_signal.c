/* Forks children in which a sample's signal arrives before the probes have heard of the fork, as a tick can.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static siginfo_t sample = {.si_signo = SIGURG};

static void send_sample(void)
{
    syscall(SYS_rt_tgsigqueueinfo, getpid(), getpid(), SIGURG, &sample);
}

/* Before the collector's constructor, so that this handler runs before the collector's. */
static void register_handler(void)
{
    pthread_atfork(nullptr, nullptr, send_sample);
}
__attribute__((section(".preinit_array"), used)) static void (*early)(void) = register_handler;

static bool child_survives(void)
{
    int status;
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return waitpid(child, &status, 0) == child && status == 0;
}

int main(void)
{
    sample.si_code = POLL_IN;
    bool survives_event = child_survives();
    sample.si_code = SI_TIMER;
    sample.si_value.sival_ptr = dlsym(RTLD_DEFAULT, "rankprof_process");
    return !(survives_event && sample.si_value.sival_ptr && child_survives());
}
