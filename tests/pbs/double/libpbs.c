/* A double of the calls by which a job's owner starts a task in it. The task runs here, under PYTHON. */
#include <sys/wait.h>
#include <unistd.h>

#ifndef PYTHON
#define PYTHON "python3"
#endif

int *__pbs_errno_location(void);
int pbs_connect(const char *server);
int pbs_py_spawn(int connection, const char *job, char **arguments, char **variables);

int *__pbs_errno_location(void)
{
    static int number;
    return &number;
}

int pbs_connect(const char *)
{
    return 1;
}

int pbs_py_spawn(int, const char *, char **arguments, char **variables)
{
    char *words[32] = {PYTHON};
    for (int i = 0; arguments[i] && i < 30; i++)
        words[i + 1] = arguments[i];
    pid_t task = fork();
    if (task == 0) {
        execve(PYTHON, words, variables);
        _exit(127);
    }
    int status = 0;
    return task < 0 || waitpid(task, &status, 0) < 0 ? -1 : WEXITSTATUS(status);
}
