#include "common/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

uint64_t process_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

uint64_t process_deadline_in(uint64_t seconds)
{
    return process_now() + seconds * 1000;
}

void process_pause(unsigned *pause, unsigned longest)
{
    usleep((*pause + 1) * 1000);
    *pause = *pause < longest ? *pause + *pause / 8 + 1 : longest;
}

int process_wait(pid_t pid, const char *name, uint64_t deadline, struct error *error)
{
    int status;
    for (unsigned pause = 0;; process_pause(&pause, 50)) {
        pid_t ended = waitpid(pid, &status, deadline == NO_DEADLINE ? 0 : WNOHANG);
        if (ended == pid)
            break;
        if (ended < 0 && errno != EINTR)
            return error_errno(error, "cannot wait for %s", name);
        if (process_now() >= deadline) {
            kill(getpgid(pid) == pid ? -pid : pid, SIGKILL);
            return error_set(error, "%s did not finish in time", name);
        }
    }
    if (WIFSIGNALED(status))
        return error_set(error, "%s was killed by signal %d", name, WTERMSIG(status));
    return WEXITSTATUS(status);
}

static int spawn(pid_t *pid, const char *const *argv, const char *const *environment, int out, int err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (out >= 0) {
        posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    }
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    errno = posix_spawnp(pid, argv[0], &actions, &attributes, (char *const *)argv,
                         environment ? (char *const *)environment : environ);
    int result = errno ? -1 : 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return result;
}

/* A file and not a pipe, which a stuck grandchild would hold open. Descriptors 0 to 2 may be free. */
static int open_capture(void)
{
    int low = memfd_create("output", MFD_CLOEXEC);
    if (low < 0)
        return -1;
    int fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    return fd;
}

static char *close_capture(int fd)
{
    off_t size = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    char *text = calloc((size_t)(size > 0 ? size : 0) + 1, 1);
    if (text && size > 0 && pread(fd, text, (size_t)size, 0) < 0)
        text[0] = '\0';
    if (fd >= 0)
        close(fd);
    return text;
}

int process_run(const char *const *argv, const char *const *environment, uint64_t deadline,
                struct process_output *output, struct error *error)
{
    int out = output ? open_capture() : -1, err = output ? open_capture() : -1;
    pid_t pid;
    int status = (output && (out < 0 || err < 0)) || spawn(&pid, argv, environment, out, err) < 0
                     ? error_errno(error, "cannot run %s", argv[0])
                     : process_wait(pid, argv[0], deadline, error);
    if (output) {
        *output = (struct process_output){close_capture(out), close_capture(err)};
        if (!output->out || !output->err)
            return error_set(error, "no memory for the output of %s", argv[0]);
    }
    return status;
}

void process_output_free(struct process_output *output)
{
    free(output->out);
    free(output->err);
    *output = (struct process_output){};
}
