/* Does as its arguments say, in turn. One that begins with a digit and a colon is for that rank alone.
 *
 *     pause, resume, begin=NAME, end=NAME     call rankprof.h
 *     kept=MS, left=MS, other=MS              use CPU time in kept_work, left_work or other_work
 *     kernel=MS                               the same in system calls
 *     sleep=MS, run=COMMAND, kill, fork       fork goes on in the child, which the parent waits for
 *     tell=FILE, await=FILE                   make the file; sleep until it is there
 *     team=WORDS                              three threads each do the words, which commas separate
 *     times=N,WORDS                           does them N times; a % in a name becomes the turn
 *     clock=NAME                              prints NAME=SECONDS, the time since the last clock
 *     pcontrol=LEVEL, barrier                 when built WITH_MPI */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "include/rankprof.h"
#include "tests/collector/burn.h"

static int rank;
static thread_local long turn;

#define WORK(name)                                                                                           \
    DISTINCT static void name(double milliseconds)                                                           \
    {                                                                                                        \
        BURN(milliseconds);                                                                                  \
    }
WORK(kept_work)
WORK(left_work)
WORK(other_work)

DISTINCT static void kernel_work(double milliseconds)
{
    static char bytes[1 << 18];
    int fd = open("/dev/urandom", O_RDONLY);
    for (double until = thread_milliseconds() + milliseconds; thread_milliseconds() < until;)
        if (read(fd, bytes, sizeof bytes) < 0)
            abort();
    close(fd);
}

static void obey(const char *word);

static void *obey_all(void *list)
{
    char *words = strdup(list), *rest = words;
    for (const char *word; (word = strsep(&rest, ","));)
        obey(word);
    free(words);
    return nullptr;
}

static void run_team(const char *words)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], nullptr, obey_all, (void *)words);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], nullptr);
}

static void call_with_name(void (*function)(const char *), const char *name)
{
    char numbered[32];
    snprintf(numbered, sizeof numbered, "%ld", turn);
    function(strcmp(name, "%") == 0 ? numbered : strcmp(name, "NULL") == 0 ? nullptr : name);
}

static void print_clock(const char *name)
{
    static double last;
    double now = clock_milliseconds(CLOCK_MONOTONIC);
    if (*name)
        dprintf(STDOUT_FILENO, "%s=%f\n", name, (now - last) / 1e3);
    last = now;
}

static void obey(const char *word)
{
    if (word[0] && word[1] == ':') {
        if (word[0] - '0' == rank)
            obey(word + 2);
        return;
    }
    size_t length = strcspn(word, "=");
    const char *value = word + length + (word[length] == '=');
    char *rest;
    double number = strtod(value, &rest);
#define IS(name) (length == strlen(name) && strncmp(word, name, length) == 0)
    if (IS("pause"))
        rankprof_pause();
    else if (IS("resume"))
        rankprof_resume();
    else if (IS("begin") || IS("end"))
        call_with_name(IS("end") ? rankprof_region_end : rankprof_region_begin, value);
    else if (IS("kept") || IS("left") || IS("other") || IS("kernel"))
        (IS("kept") ? kept_work : IS("left") ? left_work : IS("other") ? other_work : kernel_work)(number);
    else if (IS("sleep"))
        usleep((useconds_t)(number * 1000));
    else if (IS("run"))
        (void)!system(value); /* NOLINT(bugprone-command-processor, cert-env33-c) */
    else if (IS("kill"))
        raise(SIGKILL);
    else if (IS("fork") && fork())
        _exit(wait(nullptr) < 0);
    else if (IS("tell"))
        close(creat(value, 0644));
    else if (IS("await"))
        while (access(value, F_OK) < 0)
            usleep(5000);
    else if (IS("team"))
        run_team(value);
    else if (IS("times"))
        for (turn = 0; turn < (long)number; turn++)
            obey_all(rest + 1);
    else if (IS("clock"))
        print_clock(value);
#ifdef WITH_MPI
    else if (IS("pcontrol") && MPI_Pcontrol((int)number, "for", "another", "tool") != MPI_SUCCESS)
        abort();
    else if (IS("barrier"))
        MPI_Barrier(MPI_COMM_WORLD);
#endif
}

int main(int argc, char **argv)
{
    const char *given = getenv("OMPI_COMM_WORLD_RANK") ?: getenv("PMI_RANK");
    rank = given ? (int)strtol(given, nullptr, 10) : 0;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
#endif
    for (int i = 1; i < argc; i++)
        obey(argv[i]);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
