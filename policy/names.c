#include "policy/names.h"

#include <confuse.h>
#include <grp.h>
#include <pwd.h>
#include <string.h>

static bool is_number(const char *name)
{
    return *name && !name[strspn(name, "0123456789")];
}

void policy_find_unknown_names(const struct policy *policy,
                               void (*tell)(void *listener, const char *where, const char *kind,
                                            const char *name),
                               void *listener)
{
    for (const char *const *reader = policy->readers; *reader; reader++)
        if (!getgrnam(*reader))
            tell(listener, "readers", "group", *reader);
    for (unsigned i = 0; i < cfg_size(policy->file, "rule"); i++) {
        cfg_t *rule = cfg_getnsec(policy->file, "rule", i);
        char where[128];
        snprintf(where, sizeof where, "rule '%.100s'", cfg_title(rule));
        for (unsigned k = 0; k < cfg_size(rule, "users"); k++) {
            const char *name = cfg_getnstr(rule, "users", k);
            if (!is_number(name) && !strpbrk(name, "*?[") && !getpwnam(name))
                tell(listener, where, "user", name);
        }
        for (unsigned k = 0; k < cfg_size(rule, "groups"); k++) {
            const char *name = cfg_getnstr(rule, "groups", k);
            if (!is_number(name) && !getgrnam(name))
                tell(listener, where, "group", name);
        }
    }
}
