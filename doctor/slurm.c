/* The plugin, as the Slurm on this host would load it. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/files.h"
#include "common/util.h"
#include "doctor/checks.h"
#include "doctor/nodes.h"
#include "doctor/plugstack.h"
#include "job/scheduler.h"

#define RESTART "restart slurmd; its running jobs go on"

static size_t launcher(struct pool *pool, const struct node_request *request, const char *node,
                       const char *partition, const char **argv)
{
    const char *words[] = {
        "srun",
        "--job-name=rankprof-doctor",
        "--nodes=1",
        "--ntasks=1",
        "--time=5",
        "--chdir=/",
        "--mpi=none",
        "--quiet",
        pool_printf(pool, "--nodelist=%s", node),
        pool_printf(pool, "--partition=%s", partition),
        pool_printf(pool, "--immediate=%u", request->wait),
        pool_printf(pool, "--account=%s", request->account ? request->account : ""),
    };
    memcpy(argv, words, sizeof words);
    return ARRAY_SIZE(words) - !request->account;
}

static const struct cluster slurm = {
    .list_nodes = (const char *[]){"sinfo", "--noheader", "--all", "--Node", "--format=%N %R %t %a", nullptr},
    .takes_jobs = scheduler_node_takes_jobs,
    .launcher = launcher,
    .nodes_know_policy = true,
};

/* With no configuration, Slurm's commands would ask DNS for one, and slowly. */
static bool find_slurm_folder(char folder[PATH_MAX])
{
    const char *const places[] = {getenv("SLURM_CONF"), (SLURM_BINDIR "/../etc/slurm.conf"),
                                  "/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf",
                                  "/run/slurm/conf/slurm.conf"};
    for (size_t i = 0; i < ARRAY_SIZE(places); i++)
        if (places[i] && *places[i] == '/' && access(places[i], F_OK) == 0) {
            path_parent(folder, places[i]);
            return true;
        }
    return false;
}

/* From scontrol's "KEY = VALUE" lines; "" when it is not set. */
static char *value_of(struct pool *pool, const char *lines, const char *key)
{
    const char *at = strstr(lines, pool_printf(pool, "\n%s ", key));
    at = at && strchr(at, '=') ? strchr(at, '=') + 1 : "";
    at += strspn(at, " ");
    return pool_printf(pool, "%.*s", strncmp(at, "(null)", strlen("(null)")) ? (int)strcspn(at, "\n") : 0,
                       at);
}

static const char *find_plugin(struct pool *pool, const char *plugin, char *folders)
{
    for (const char *folder; *plugin != '/' && (folder = strsep(&folders, ":"));)
        if (access(pool_printf(pool, "%s/%s", folder, plugin), F_OK) == 0)
            return pool_printf(pool, "%s/%s", folder, plugin);
    return plugin;
}

/* As Slurm names its major releases: "22.05". */
static const char *release_of_plugin(struct checkup *checkup, const char *plugin)
{
    void *library = *plugin == '/' ? dlopen(plugin, RTLD_LAZY | RTLD_LOCAL) : nullptr;
    const unsigned *version = library ? dlsym(library, "plugin_version") : nullptr;
    if (!version) {
        note_fault(checkup,
                   "cannot load the plugin: %s\nbuild with --with-slurm, and name " PKGLIBDIR "/" PLUGIN_NAME
                   " in plugstack.conf",
                   *plugin == '/' ? dlerror() : "it is not in PluginDir");
        return nullptr;
    }
    return pool_printf(checkup->pool, "%u.%02u", *version >> 16, *version >> 8 & 0xff);
}

static bool check_plugin(struct checkup *checkup, const char *plugin, const char *running)
{
    if (!checkup_open_to_all(checkup, plugin, S_IROTH))
        return false;
    const char *built_for = release_of_plugin(checkup, plugin);
    if (!built_for)
        return false;
    if (strncmp(built_for, running, strlen(built_for)) != 0) {
        note_fault(
            checkup,
            "%s was built for Slurm %s, and this host runs %s\nbuild rankprof with --with-slurm=PREFIX of "
            "that Slurm, install it, and restart slurmd",
            plugin, built_for, running);
        return false;
    }
    note_ok(checkup, "the plugin suits Slurm %s", running);
    return true;
}

/* Returns -1 when slurmd's mappings are closed to the caller. */
static int has_loaded_plugin(const char *maps)
{
    FILE *file = fopen(maps, "re");
    if (!file)
        return -1;
    char line[PATH_MAX + 128];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strstr(line, "/" PLUGIN_NAME);
    fclose(file);
    return found;
}

/* slurmd decides at its start whether any plugin wants the epilogue. */
static void check_slurmd(struct checkup *checkup, const char *slurmd, const struct plugstack *stack)
{
    struct pool *pool = checkup->pool;
    struct tm date = {.tm_isdst = -1};
    int loaded = has_loaded_plugin(pool_printf(pool, "/proc/%s/maps", value_of(pool, slurmd, "Slurmd PID")));
    if (loaded == 0)
        note_fault(checkup, "slurmd started without the plugin, so no job here gets its results\n" RESTART);
    else if (loaded < 0 && strptime(value_of(pool, slurmd, "Boot time"), "%Y-%m-%dT%H:%M:%S", &date) &&
             mktime(&date) < stack->changed)
        note_warning(checkup,
                     "%s has changed since slurmd started; if the plugin is new in it, no job here gets its "
                     "results\n" RESTART,
                     stack->file);
}

static void check_line(struct checkup *checkup, const struct plugstack *stack)
{
    if (stack->lines > 1)
        note_fault(checkup, "plugstack.conf names the plugin %u times\nkeep only the line in %s",
                   stack->lines, stack->file);
    if (stack->stranger)
        note_fault(checkup, "the plugin has the unknown argument '%s'\nin %s, give it only config=PATH",
                   stack->stranger, stack->file);
    if (stack->required)
        note_warning(checkup,
                     "the plugin is required, so after an upgrade of Slurm no job would start\nin %s, write "
                     "optional in place of required",
                     stack->file);
}

static void check_partitions(struct checkup *checkup)
{
    char *lines;
    const char *argv[] = {"sinfo", "--noheader", "--all", "--format=%R %h", nullptr};
    if (checkup_run(checkup->pool, argv, DOCTOR_ASK_SECONDS, &lines))
        return;
    for (char *line; (line = strsep(&lines, "\n"));) {
        const char *partition = strsep(&line, " ");
        if (line && strncmp(line, "FORCE", strlen("FORCE")) == 0 && strcmp(line, "FORCE:1") != 0)
            note_warning(
                checkup,
                "partition %s has OverSubscribe=%s, so a job there cannot have whole nodes\nin a rule "
                "for it, set whole_nodes = false, and have users add 'shared' to their profiles",
                partition, line);
    }
}

static void check_plugstack(struct checkup *checkup, const char *folder, const char *config)
{
    struct pool *pool = checkup->pool;
    const char *path = value_of(pool, config, "PlugStackConfig");
    if (*path != '/')
        path = pool_printf(pool, "%s/%s", folder, *path ? path : "plugstack.conf");
    struct plugstack stack = {};
    plugstack_read(pool, path, &stack);
    if (!stack.lines) {
        note_fault(checkup,
                   "%s does not name the plugin\nadd the line 'optional " PKGLIBDIR "/" PLUGIN_NAME
                   "' on every host, and restart slurmd",
                   path);
        return;
    }
    if (!checkup->config)
        checkup->config = stack.config ? stack.config : POLICY_PATH;

    /* The controller may be a release ahead of this host, whose programs are what loads the plugin. */
    char *slurmd, *version;
    checkup->runs_jobs = !checkup_run(pool, (const char *[]){"scontrol", "show", "slurmd", nullptr},
                                      DOCTOR_ASK_SECONDS, &slurmd);
    checkup_run(pool, (const char *[]){"scontrol", "--version", nullptr}, DOCTOR_ASK_SECONDS, &version);
    version =
        checkup->runs_jobs ? value_of(pool, slurmd, "Version") : version + strcspn(version, "0123456789");
    if (check_plugin(checkup, find_plugin(pool, stack.plugin, value_of(pool, config, "PluginDir")),
                     strsep(&version, "\n")) &&
        checkup->runs_jobs)
        check_slurmd(checkup, slurmd, &stack);
    check_line(checkup, &stack);
}

void check_slurm(struct checkup *checkup)
{
    char folder[PATH_MAX], *config;
    if (!find_slurm_folder(folder))
        return;
    checkup->cluster = &slurm;
    if (checkup_run(checkup->pool, (const char *[]){"scontrol", "show", "config", nullptr},
                    DOCTOR_ASK_SECONDS, &config)) {
        note_fault(checkup, "cannot ask Slurm: %s\nput its commands in PATH, and see that slurmctld runs",
                   config);
        return;
    }
    check_plugstack(checkup, folder, config);
    if (!checkup->runs_jobs)
        check_partitions(checkup);
}
