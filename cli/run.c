/* `rankprof run`: profiles a command with no scheduler, and is otherwise as good as absent. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/context.h"
#include "job/standalone.h"

/* As env and timeout have them. */
#define EXIT_CANNOT_PROFILE 125
#define EXIT_CANNOT_EXECUTE 126
#define EXIT_NOT_FOUND 127

static int refuse_command(const char *name, int cause)
{
    cli_say("cannot run %s: %s", name, strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE;
}

/* Job control is left alone, so that the terminal stops and continues both processes. */
static void fill_forwarded(sigset_t *signals)
{
    sigfillset(signals);
    sigdelset(signals, SIGTSTP);
    sigdelset(signals, SIGTTIN);
    sigdelset(signals, SIGTTOU);
}

/* Returns -1, with errno set, when the command could not be started. */
static pid_t start(char **command, const sigset_t *mask)
{
    int report[2], cause = 0;
    if (pipe2(report, O_CLOEXEC) < 0)
        return -1;
    /* Were SIGCHLD ignored, there would be no status to wait for. */
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        /* The one signal that cannot be forwarded must still end the command. */
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
            raise(SIGKILL);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, mask, nullptr);
        execvp(command[0], command);
        cause = errno;
        _exit(write(report[1], &cause, sizeof cause) < 0 ? EXIT_FAILURE : EXIT_NOT_FOUND);
    }
    if (pid < 0)
        cause = errno;
    close(report[1]);
    if (pid > 0 && read(report[0], &cause, sizeof cause) > 0)
        waitpid(pid, nullptr, 0);
    close(report[0]);
    errno = cause;
    return cause ? -1 : pid;
}

/* The terminal signals the whole group itself, but tells only a session's leader of a hang-up. */
static bool is_for_command(const siginfo_t *info, pid_t pid)
{
    if (info->si_code == SI_KERNEL)
        return info->si_signo == SIGALRM || (info->si_signo == SIGHUP && getsid(0) == getpid());
    return info->si_signo != SIGCHLD && info->si_pid != pid;
}

static int forward_until_exit(struct standalone *run, pid_t pid, const sigset_t *signals)
{
    const struct timespec *patience = &(struct timespec){STANDALONE_WATCH_SECONDS, 0};
    int status = 0;
    while (waitpid(pid, &status, WNOHANG) == 0) {
        siginfo_t info;
        int received = sigtimedwait(signals, &info, patience);
        if (received > 0 && is_for_command(&info, pid))
            kill(pid, info.si_signo);
        else if (received < 0 && patience && !standalone_watch(run))
            patience = nullptr;
    }
    return status;
}

/* A second Ctrl-C may cut the reduction short, but not the one that ended the command. */
static void allow_interrupt(void)
{
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigtimedwait(&interrupt, nullptr, &(struct timespec){});
    sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
}

/* The command's pipes must end when it closes them, and no file of ours may take a closed stderr's place. */
static void leave_streams(void)
{
    int null = open("/dev/null", O_RDWR);
    if (null < 0)
        return;
    if (fcntl(STDERR_FILENO, F_GETFD) < 0)
        dup2(null, STDERR_FILENO);
    dup2(null, STDIN_FILENO);
    dup2(null, STDOUT_FILENO);
    if (null > STDERR_FILENO)
        close(null);
}

static int exit_like(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    /* Our core file would take the place of the command's. */
    prctl(PR_SET_DUMPABLE, 0);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, WTERMSIG(status));
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, nullptr);
    raise(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}

static int profile_command(const struct job_context *context, const struct spec *spec, const char *folder,
                           char **command)
{
    sigset_t signals, mask;
    fill_forwarded(&signals);
    sigprocmask(SIG_BLOCK, &signals, &mask);

    struct standalone run;
    struct error error;
    if (standalone_begin(&run, spec, folder, command, &error) < 0) {
        cli_fail(&error);
        return EXIT_CANNOT_PROFILE;
    }
    pid_t pid = start(command, &mask);
    if (pid < 0) {
        int status = refuse_command(command[0], errno);
        standalone_cancel(&run);
        return status;
    }
    leave_streams();
    int status = forward_until_exit(&run, pid, &signals);
    allow_interrupt();
    if (standalone_end(&run, context, status, stderr, &error) < 0)
        cli_fail(&error);
    return exit_like(status);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"profile", required_argument, nullptr, 'p'},
        {"output", required_argument, nullptr, 'o'},
        {},
    };
    const char *profile = getenv("RANKPROF_PROFILE"), *folder = nullptr;
    if (!profile || !*profile)
        profile = "hotspots";
    for (int option; (option = cli_option(argc, argv, "+o:", options)) != -1;)
        *(option == 'p' ? &profile : &folder) = optarg;
    if (optind == argc)
        return cli_misuse("name a command to run");
    if (folder && !*folder)
        return cli_misuse("-o needs a folder");

    struct error error;
    struct spec spec;
    struct job_context context = cli_job_context();
    if (policy_parse_profile(context.policy, getuid(), profile, &spec, &error) < 0) {
        cli_fail(&error);
        return EXIT_USAGE;
    }
    if (!spec.off)
        return profile_command(&context, &spec, folder, argv + optind);
    task_forget();
    execvp(argv[optind], argv + optind);
    return refuse_command(argv[optind], errno);
}

const struct command profile_run_command = {
    .name = "run",
    .summary = "profile a command, with no scheduler",
    .usage = "[--profile=SPEC] [-o DIR] [--] COMMAND...",
    .help = "Runs COMMAND, prints the summary to standard error, and exits as COMMAND did.\n\n"
            "  --profile=SPEC    what to measure; default: $RANKPROF_PROFILE, or hotspots\n"
            "  -o, --output=DIR  the results folder; default: rankprof-PROGRAM-PID.\n"
            "                    One that holds earlier results is refused.\n\n"
            "SPEC is a list, with commas, of:\n"
            "  hotspots, wallclock, mpi, io, memory, openmp, counters[=SET], summary\n"
            "                    the analyses, which combine freely\n"
            "  EVENT@PERIOD, EVENT@fHZ\n"
            "                    call paths by an event; 'rankprof events' lists them\n"
            "  rank=SET, node=LIST, rate=HZ, delay=TIME, duration=TIME, paused, quiet\n\n"
            "Examples:\n"
            "  rankprof run ./app input.dat\n"
            "  rankprof run --profile=hotspots,rank=0-3 mpirun -n 64 ./app\n"
            "  mpirun -n 64 rankprof run -o before ./app\n",
    .run = run,
};
