#include "policy/presets.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "policy/conf.h"
#include "policy/counters.h"

struct sources {
    cfg_t *site, *own;
    uid_t user; /* NO_USER once the user's file has been tried */
};

static int check_section(cfg_t *file, cfg_opt_t *key)
{
    cfg_t *preset = cfg_opt_getnsec(key, cfg_opt_size(key) - 1);
    struct error error;
    if (spec_check_preset_name(cfg_title(preset), &error))
        cfg_error(file, "%s", error.text);
    else if (!cfg_getstr(preset, "profile"))
        cfg_error(file, "preset '%s' lacks profile = \"...\"", cfg_title(preset));
    else
        return 0;
    return -1;
}

cfg_opt_t presets_section(void)
{
    static cfg_opt_t keys[] = {CFG_STR("profile", nullptr, CFGF_NONE), CFG_END()};
    cfg_opt_t section = CFG_SEC("preset", keys, CFGF_MULTI | CFGF_TITLE | CFGF_NO_TITLE_DUPES);
    section.validcb = check_section;
    return section;
}

/* Root takes on the user's identity to open, which also gets it into a home where root is squashed.
 * Root's other groups stay with it meanwhile, hence the test of the owner. */
static int open_as(const struct passwd *user, const char *path)
{
    int flags = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    if (geteuid() == user->pw_uid)
        return open(path, flags);
    int own_gid = setfsgid(user->pw_gid), own_uid = setfsuid(user->pw_uid);
    int fd = open(path, flags);
    setfsuid((uid_t)own_uid);
    setfsgid((gid_t)own_gid);
    struct stat status;
    if (fd >= 0 && (fstat(fd, &status) || status.st_uid != user->pw_uid)) {
        close(fd);
        errno = EACCES;
        return -1;
    }
    return fd;
}

static int load_own(struct sources *sources, struct error *error)
{
    struct passwd entry, *user = nullptr;
    char buffer[4096], path[PATH_MAX];
    if (sources->user != NO_USER)
        getpwuid_r(sources->user, &entry, buffer, sizeof buffer, &user);
    sources->user = NO_USER;
    if (!user)
        return 0;
    const char *home = user->pw_uid == geteuid() ? secure_getenv("HOME") : nullptr;
    snprintf(path, sizeof path, "%s/.config/rankprof/presets.conf", home ? home : user->pw_dir);
    int fd = open_as(user, path);
    if (fd < 0)
        return errno == ENOENT || errno == ENOTDIR ? 0
                                                   : error_errno(error, "unknown, and cannot read %s", path);
    char *text = conf_read(fd, path, error);
    close(fd);
    cfg_opt_t keys[] = {presets_section(), CFG_END()};
    sources->own = text ? conf_parse(keys, text, path, error) : nullptr;
    free(text);
    return sources->own ? 0 : -1;
}

static size_t count_presets(cfg_t *file)
{
    return file ? cfg_size(file, "preset") : 0;
}

static const char *look_up(cfg_t *file, const char *name)
{
    for (size_t i = 0; i < count_presets(file); i++) {
        cfg_t *preset = cfg_getnsec(file, "preset", i);
        if (strcasecmp(cfg_title(preset), name) == 0)
            return cfg_getstr(preset, "profile");
    }
    return nullptr;
}

static int find(void *context, const char *name, const char **text, struct error *error)
{
    struct sources *sources = context;
    if ((*text = look_up(sources->site, name)))
        return 0;
    if (load_own(sources, error))
        return -1;
    *text = look_up(sources->own, name);
    return 0;
}

static const char *name_at(void *context, size_t index)
{
    const struct sources *sources = context;
    size_t site_count = count_presets(sources->site);
    if (index < site_count)
        return cfg_title(cfg_getnsec(sources->site, "preset", index));
    index -= site_count;
    return index < count_presets(sources->own) ? cfg_title(cfg_getnsec(sources->own, "preset", index))
                                               : nullptr;
}

int presets_parse(cfg_t *site, uid_t user, const char *text, struct spec *spec, struct error *error)
{
    struct sources sources = {.site = site, .user = user};
    struct spec_presets presets = {find, name_at, &sources};
    int status = spec_parse(spec, text, &presets, error);
    if (sources.own)
        cfg_free(sources.own);
    return status ?: counters_expand(site, spec, error);
}
