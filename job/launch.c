#include "job/launch.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/files.h"

static ssize_t read_proc(pid_t pid, const char *name, char *text, size_t size)
{
    char path[64];
    struct error ignored;
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return file_read(AT_FDCWD, path, text, size, &ignored);
}

static pid_t parent_of(pid_t pid)
{
    char status[1024];
    const char *line =
        read_proc(pid, "status", status, sizeof status) < 0 ? nullptr : strstr(status, "\nPPid:");
    return line ? (pid_t)strtol(line + strlen("\nPPid:"), nullptr, 10) : 0;
}

/* Hydra puts nothing in the environment, but each node's proxy is told where mpirun listens. */
static bool identify_by_proxy(char id[FACT_SIZE])
{
    for (pid_t pid = getppid(); pid > 1; pid = parent_of(pid)) {
        char words[4096];
        ssize_t size = read_proc(pid, "cmdline", words, sizeof words);
        if (size <= 0 || !task_is_launcher(words))
            continue;
        for (const char *word = words; word + strlen(word) + 1 < words + size; word += strlen(word) + 1)
            if (strcmp(word, "--control-port") == 0) {
                snprintf(id, FACT_SIZE, "%.200s", word + strlen(word) + 1);
                return true;
            }
        snprintf(id, FACT_SIZE, "launcher %d", pid);
        return true;
    }
    return false;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

/* A job script has SLURM_PROCID too, but no step, or one with a reserved number. In the shell of an
 * `srun --pty`, the other tasks do not run what is typed. */
static bool is_under_srun(void)
{
    const char *step = variable("SLURM_STEP_ID");
    return isdigit((unsigned char)*step) && strtoull(step, nullptr, 10) <= INT32_MAX &&
           !(getenv("SLURM_PTY_PORT") && getsid(0) != getpid());
}

bool launch_identify(struct task *task, char id[FACT_SIZE])
{
    const char *source = task_read_rank(task, is_under_srun());
    if (!source || task->size == 1)
        return false;
    if (strcmp(source, "PMI_RANK") == 0 && identify_by_proxy(id))
        return true;
    if (strcmp(source, "PALS_RANKID") == 0)
        snprintf(id, FACT_SIZE, "%s", variable("PALS_APID"));
    else if (strcmp(source, "OMPI_COMM_WORLD_RANK") == 0 || strcmp(source, "PMIX_RANK") == 0)
        snprintf(id, FACT_SIZE, "%s", variable("PMIX_NAMESPACE"));
    else if (is_under_srun())
        snprintf(id, FACT_SIZE, "%s.%s", variable("SLURM_JOB_ID"), variable("SLURM_STEP_ID"));
    else
        snprintf(id, FACT_SIZE, "%s", variable("PBS_JOBID"));
    /* Ranks that something else started are at least siblings on one host. */
    if (!id[0])
        snprintf(id, FACT_SIZE, "parent %d", getppid());
    return true;
}
