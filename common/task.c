#include "common/task.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/rankset.h"
#include "common/util.h"

static const struct launcher {
    const char *name;
    bool begins_step; /* as opposed to a daemon that starts another launcher's ranks */
} launchers[] = {
    {"mpirun", true},         {"mpiexec", true},
    {"mpirun.openmpi", true}, {"mpiexec.openmpi", true},
    {"mpirun.mpich", true},   {"mpiexec.mpich", true},
    {"mpiexec.hydra", true},  {"orterun", true},
    {"prterun", true},        {"aprun", true},
    {"srun", false},          {"orted", false},
    {"prted", false},         {"hydra_pmi_proxy", false},
    {"pmi_proxy", false},     {"hydra_bstrap_proxy", false},
};

/* Most specific first: a launcher's daemons pass on the variables of whatever started them. */
static const struct {
    const char *rank, *size;
} rank_variables[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PALS_RANKID", "PMI_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PMIX_RANK", "PMI_SIZE"},
};

static const struct launcher *find_launcher(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(launchers); i++)
        if (strcmp(program_invocation_short_name, launchers[i].name) == 0)
            return &launchers[i];
    return NULL;
}

static bool set_step(struct task *task, const char *name, size_t length)
{
    if (length == 0 || length >= sizeof task->step || memchr(name, '/', length))
        return false;
    memcpy(task->step, name, length);
    task->step[length] = '\0';
    return true;
}

static bool read_given_task(struct task *task)
{
    const char *given = getenv(ENV_TASK);
    char *rest = given ? strchr(given, ':') : NULL;
    if (!rest || !set_step(task, given, (size_t)(rest - given)))
        return false;
    task->rank = (uint32_t)strtoul(rest + 1, &rest, 10);
    task->size = *rest == ':' ? (uint32_t)strtoul(rest + 1, NULL, 10) : 0;
    return true;
}

static bool read_launched_task(struct task *task)
{
    const char *step = getenv(ENV_LAUNCH);
    for (size_t i = 0; step && i < ARRAY_SIZE(rank_variables); i++) {
        const char *rank = getenv(rank_variables[i].rank);
        const char *size = getenv(rank_variables[i].size);
        if (rank) {
            task->rank = (uint32_t)strtoul(rank, NULL, 10);
            task->size = size ? (uint32_t)strtoul(size, NULL, 10) : 0;
            return set_step(task, step, strlen(step));
        }
    }
    return false;
}

static void prepare_launch(const struct launcher *launcher, const struct task *task)
{
    if (launcher->begins_step) {
        char step[STEP_NAME_SIZE];
        struct timespec now;
        clock_gettime(CLOCK_REALTIME, &now);
        snprintf(step, sizeof step, "mpirun-%lld.%09ld-%d", (long long)now.tv_sec, now.tv_nsec, getpid());
        setenv(ENV_LAUNCH, step, 1);
    } else if (task->step[0] && strcmp(launcher->name, "srun") != 0) {
        setenv(ENV_LAUNCH, task->step, 0);
    }
    unsetenv(ENV_TASK);
}

enum task_role task_identify(struct task *task)
{
    bool known = read_given_task(task) || read_launched_task(task);
    if (!known)
        task->step[0] = '\0';
    const struct launcher *launcher = find_launcher();
    if (launcher) {
        prepare_launch(launcher, task);
        return TASK_LAUNCHER;
    }
    return known && rankset_contains(getenv(ENV_RANKS), task->rank) ? TASK_MEASURED : TASK_LEFT_ALONE;
}
