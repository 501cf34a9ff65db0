#include "common/task.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "common/rankset.h"
#include "common/util.h"

enum launcher_kind {
    NO_LAUNCHER,
    MPIRUN,    /* begins a step */
    DAEMON,    /* starts the ranks of an mpirun on one node */
    SRUN,      /* begins a step, or starts an mpirun's daemons */
    SUBMITTER, /* begins another job */
    HELPER,    /* ours or the scheduler's; it starts no step */
};

static const struct {
    const char *name;
    enum launcher_kind kind;
} launchers[] = {
    {"mpirun", MPIRUN},
    {"mpiexec", MPIRUN},
    {"mpirun.openmpi", MPIRUN},
    {"mpiexec.openmpi", MPIRUN},
    {"mpirun.mpich", MPIRUN},
    {"mpiexec.mpich", MPIRUN},
    {"mpiexec.hydra", MPIRUN},
    {"mpirun_rsh", MPIRUN},
    {"orterun", MPIRUN},
    {"oshrun", MPIRUN},
    {"prterun", MPIRUN},
    {"prte", MPIRUN},
    {"aprun", MPIRUN},
    {"orted", DAEMON},
    {"prted", DAEMON},
    {"hydra_pmi_proxy", DAEMON},
    {"hydra_bstrap_proxy", DAEMON},
    {"pmi_proxy", DAEMON},
    {"mpispawn", DAEMON},
    {"srun", SRUN},
    {"sbatch", SUBMITTER},
    {"salloc", SUBMITTER},
    {"qsub", SUBMITTER},
    {"pbsdsh", HELPER},
    {"pbs_tmrsh", HELPER},
    {"pbs_demux", HELPER},
    {"rankprof", HELPER},
};

/* Most specific first: a launcher's daemons pass on the variables of whatever started them. */
static const struct {
    const char *rank, *size;
    bool needs_srun;
} rank_variables[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", false},
    {"PALS_RANKID", "PMI_SIZE", false},
    {"ALPS_APP_PE", "PMI_SIZE", false},
    {"PMI_RANK", "PMI_SIZE", false}, /* MPICH and Intel MPI */
    {"SLURM_PROCID", "SLURM_NTASKS", true},
    {"PMIX_RANK", "PMI_SIZE", false},
};

const char *const task_instructions[] = {
    ENV_SPOOL,      ENV_SPOOL_BY_HOST, ENV_RATE,      ENV_RANKS, ENV_NODE_MARK, ENV_SKIP,
    ENV_BUDGET,     ENV_TASK,          ENV_SCHEDULED, ENV_DELAY, ENV_DURATION,  ENV_PAUSED,
    ENV_BY_DEFAULT, ENV_EVENTS,        ENV_COUNTERS,  nullptr,
};

static enum launcher_kind launcher_kind(const char *program)
{
    const char *name = basename(program);
    for (size_t i = 0; i < ARRAY_SIZE(launchers); i++)
        if (strcmp(name, launchers[i].name) == 0)
            return launchers[i].kind;
    return NO_LAUNCHER;
}

bool task_is_launcher(const char *program)
{
    return launcher_kind(program) != NO_LAUNCHER;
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
    char *rest = given ? strchr(given, ':') : nullptr;
    if (!rest || !set_step(task, given, (size_t)(rest - given)))
        return false;
    task->rank = (uint32_t)strtoul(rest + 1, &rest, 10);
    task->size = *rest == ':' ? (uint32_t)strtoul(rest + 1, nullptr, 10) : 0;
    return true;
}

const char *task_read_rank(struct task *task, bool under_srun)
{
    for (size_t i = 0; i < ARRAY_SIZE(rank_variables); i++) {
        const char *rank = getenv(rank_variables[i].rank);
        if (!rank || (rank_variables[i].needs_srun && !under_srun))
            continue;
        const char *size = getenv(rank_variables[i].size);
        task->rank = (uint32_t)strtoul(rank, nullptr, 10);
        task->size = size ? (uint32_t)strtoul(size, nullptr, 10) : 0;
        return rank_variables[i].rank;
    }
    return nullptr;
}

static bool read_launched_task(struct task *task)
{
    const char *step = getenv(ENV_LAUNCH);
    return step && task_read_rank(task, strncmp(step, "srun-", 5) == 0) && set_step(task, step, strlen(step));
}

/* The instant tells apart launchers that have the same pid, on two nodes or after it has wrapped. */
static void begin_step(const char *launcher)
{
    char step[STEP_NAME_SIZE];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    snprintf(step, sizeof step, "%s-%lld.%09ld-%d", launcher, (long long)now.tv_sec, now.tv_nsec, getpid());
    setenv(ENV_LAUNCH, step, 1);
}

static bool find_spool(char *path, size_t size)
{
    const char *spool = getenv(ENV_SPOOL);
    if (!spool)
        return false;
    struct utsname host;
    if (getenv(ENV_SPOOL_BY_HOST) && uname(&host) == 0)
        return (size_t)snprintf(path, size, "%s/%s", spool, host.nodename) < size &&
               (mkdir(path, 0700) == 0 || errno == EEXIST);
    return (size_t)snprintf(path, size, "%s", spool) < size;
}

static void prepare_launch(enum launcher_kind kind, const struct task *task)
{
    if (getenv(ENV_SCHEDULED) && (kind == SRUN || kind == SUBMITTER)) {
        task_forget();
        return;
    }
    if (kind == SUBMITTER)
        return;
    if (kind == MPIRUN)
        begin_step("mpirun");
    else if (kind == SRUN && getenv(ENV_TASK))
        begin_step("srun");
    else if (kind == DAEMON && task->step[0])
        setenv(ENV_LAUNCH, task->step, 0); /* its mpirun ran without the collector, as in salloc's shell */
    unsetenv(ENV_TASK);
}

static bool node_is_selected(void)
{
    const char *mark = getenv(ENV_NODE_MARK);
    if (!mark)
        return true;
    char path[PATH_MAX];
    if (!find_spool(path, sizeof path))
        return false;
    size_t length = strlen(path);
    snprintf(path + length, sizeof path - length, "/%s", mark);
    return access(path, F_OK) == 0;
}

static bool program_is_skipped(void)
{
    const char *patterns = getenv(ENV_SKIP);
    const char *path = (const char *)getauxval(AT_EXECFN);
    while (path && patterns && *patterns) {
        char pattern[256];
        size_t length = strcspn(patterns, ":");
        snprintf(pattern, sizeof pattern, "%.*s", (int)length, patterns);
        if (fnmatch(pattern, strchr(pattern, '/') ? path : basename(path), 0) == 0)
            return true;
        patterns += length + (patterns[length] == ':');
    }
    return false;
}

static enum task_role identify(struct task *task, char spool[PATH_MAX])
{
    bool known = read_given_task(task) || read_launched_task(task);
    if (!known)
        task->step[0] = '\0';
    enum launcher_kind kind = launcher_kind(program_invocation_short_name);
    if (kind == HELPER)
        return TASK_LEFT_ALONE;
    if (kind != NO_LAUNCHER) {
        /* First, since srun is about to forget it. */
        bool has_rank = known && find_spool(spool, PATH_MAX);
        prepare_launch(kind, task);
        return has_rank ? TASK_LAUNCHER : TASK_LEFT_ALONE;
    }
    bool selected = known && rankset_contains(getenv(ENV_RANKS), task->rank) && node_is_selected();
    return selected && !program_is_skipped() && find_spool(spool, PATH_MAX) ? TASK_MEASURED : TASK_LEFT_ALONE;
}

/* Whichever process removes the file shows it. */
static void show_greeting(void)
{
    char path[PATH_MAX], text[4096];
    const char *spool = getenv(ENV_SPOOL);
    if (!getenv(ENV_GREETING) || !spool || !isatty(STDERR_FILENO) ||
        (size_t)snprintf(path, sizeof path, "%s/" GREETING_FILE, spool) >= sizeof path)
        return;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t length = read(fd, text, sizeof text);
    close(fd);
    if (length > 0 && unlink(path) == 0)
        (void)!write(STDERR_FILENO, text, (size_t)length);
}

enum task_role task_identify(struct task *task, char spool[PATH_MAX])
{
    int saved = errno;
    show_greeting();
    enum task_role role = identify(task, spool);
    errno = saved;
    return role;
}

static bool is_collector(const char *entry, size_t length)
{
    const char *slash = memrchr(entry, '/', length);
    return strncmp(slash ? slash + 1 : entry, COLLECTOR_NAME, strlen(COLLECTOR_NAME)) == 0;
}

/* How much of `libraries` goes before the user's own: an allocator there would hide its calls from a memory
 * probe behind it. AddressSanitizer's runtime insists on being first, and its heap is not measured anyway. */
static size_t leading_length(const char *libraries, const char *users)
{
    if (strstr(users, "libasan") || strstr(users, "libclang_rt.asan"))
        return 0;
    static const char memory_probe[] = COLLECTOR_NAME "-memory";
    size_t length = strcspn(libraries, ":");
    const char *slash = memrchr(libraries, '/', length);
    return strncmp(slash ? slash + 1 : libraries, memory_probe, strlen(memory_probe)) == 0 ? length : 0;
}

static char *append_entries(const char *value, char *end, const char *entries, size_t length)
{
    if (length && end > value)
        *end++ = ':';
    return mempcpy(end, entries, length);
}

char *task_preload(const char *old, const char *collector)
{
    old = old ? old : "";
    collector = collector ? collector : "";
    char *value = malloc(strlen(old) + strlen(collector) + 3);
    if (!value)
        return nullptr;
    size_t leading = leading_length(collector, old);
    char *users = mempcpy(value, collector, leading), *end = users;
    for (const char *entry = old; *entry;) {
        /* Each entry keeps the separator before it, so that the user's part stays as it was typed. */
        size_t gap = strspn(entry, ": "), length = strcspn(entry + gap, ": ");
        if (!is_collector(entry + gap, length))
            end = end == users ? append_entries(value, end, entry + gap, length)
                               : mempcpy(end, entry, gap + length);
        entry += gap + length;
    }
    /* The rest is last, so that the user's tools see the program's calls as it made them. */
    const char *rest = collector + leading + (collector[leading] == ':');
    *append_entries(value, end, rest, strlen(rest)) = '\0';
    return value;
}

void task_forget(void)
{
    for (const char *const *name = task_instructions; *name; name++)
        unsetenv(*name);
    char *preload = task_preload(getenv("LD_PRELOAD"), nullptr);
    if (preload && *preload)
        setenv("LD_PRELOAD", preload, 1);
    else if (preload)
        unsetenv("LD_PRELOAD");
    free(preload);
}
