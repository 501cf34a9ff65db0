#include "job/user.h"

#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/process.h"

void user_look_up(uint64_t uid, struct user *user)
{
    const struct passwd *entry = getpwuid((uid_t)uid);
    if (entry)
        SET_TEXT(user->name, entry->pw_name);
    else
        snprintf(user->name, sizeof user->name, "%" PRIu64, uid);
    SET_TEXT(user->home, entry ? entry->pw_dir : "/");
}

static int become(const struct facts *facts, struct error *error)
{
    struct user user;
    user_look_up(facts->uid, &user);
    uid_t uid = (uid_t)facts->uid;
    gid_t gid = (gid_t)facts->gid;
    if (geteuid() == 0 &&
        (initgroups(user.name, gid) < 0 || setresgid(gid, gid, gid) < 0 || setresuid(uid, uid, uid) < 0))
        return error_errno(error, "cannot become user %s", user.name);
    if (getuid() != uid || geteuid() != uid)
        return error_set(error, "only root can work for user %s", user.name);
    umask(022);
    setenv("HOME", user.home, 1);
    setenv("USER", user.name, 1);
    return chdir("/") < 0 ? error_errno(error, "cannot enter /") : 0;
}

int user_run(const struct job_context *context, const struct facts *facts, user_work *work, void *argument,
             uint64_t deadline, struct error *error)
{
    struct error *shared =
        mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return error_errno(error, "cannot start a process");
    fflush(nullptr);
    pid_t pid = fork();
    if (pid == 0) {
        setpgid(0, 0);
        int result = become(facts, shared) < 0 ? -1 : work(context, argument, shared);
        fflush(nullptr);
        _exit(result < 0 ? EXIT_FAILURE : EXIT_SUCCESS);
    }
    int status = pid < 0 ? error_errno(error, "cannot start a process")
                         : process_wait(pid, "the work", deadline, error);
    if (status > 0)
        error_set(error, "%.*s", (int)sizeof shared->text - 1,
                  shared->text[0] ? shared->text : "the work failed");
    munmap(shared, sizeof *shared);
    return status ? -1 : 0;
}
