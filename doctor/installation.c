/* The installed files, and the policy. */
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/task.h"
#include "doctor/checks.h"
#include "policy/names.h"

void check_installation(struct checkup *checkup)
{
    const char *missing = access(DOCTOR_PROGRAM, F_OK)   ? DOCTOR_PROGRAM
                          : access(COLLECTOR_PATH, F_OK) ? COLLECTOR_PATH
                                                         : nullptr;
    if (missing)
        note_fault(checkup, "%s: %m\nrun make install on this host, with the prefix that it was built for",
                   missing);
    else if (checkup_open_to_all(checkup, DOCTOR_PROGRAM, S_IXOTH) &&
             checkup_open_to_all(checkup, COLLECTOR_PATH, S_IROTH))
        note_ok(checkup, PACKAGE_STRING " in " BINDIR);
}

static void note_unknown_name(void *checkup, const char *where, const char *kind, const char *name)
{
    note_warning(checkup,
                 "%s names the %s '%s', which this host does not know\ncorrect the name, or add the %s",
                 where, kind, name, kind);
}

void check_policy(struct checkup *checkup)
{
    struct error error;
    const char *path = checkup->config ? checkup->config : policy_user_path();
    const struct policy *policy = checkup->policy = policy_load(path, &error);
    if (!policy) {
        note_fault(checkup, "%s\ncorrect that; until then, jobs that ask for a profile are refused",
                   error.text);
        return;
    }
    if (!policy->from_file && strcmp(path, POLICY_PATH) != 0)
        note_warning(checkup, "%s does not exist, so the defaults hold\nwrite the file, or correct its path",
                     path);
    else if (!policy->from_file)
        note_ok(checkup, "there is no %s, so the defaults hold", path);
    else if (checkup_open_to_all(checkup, path, S_IROTH))
        note_ok(checkup, "%s, checksum %08" PRIx32, path, policy->checksum);
    if (!policy->enabled)
        note_warning(checkup, "no job is profiled\nremove enabled = false from %s", path);
    if (policy->report_command && access(policy->report_command[0], X_OK))
        note_fault(checkup, "report_command %s: %m\ninstall it on every node, for every user to run",
                   policy->report_command[0]);
    else if (policy->report_command)
        checkup_open_to_all(checkup, policy->report_command[0], S_IXOTH);
    policy_find_unknown_names(policy, note_unknown_name, checkup);
}
