#include "job/lease.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static bool read_holder(const struct lease *lease, char holder[sizeof lease->holder])
{
    ssize_t length = readlink(lease->path, holder, sizeof lease->holder - 1);
    holder[length < 0 ? 0 : length] = '\0';
    return length >= 0;
}

static bool has_lapsed(const char *holder, const char *this_host)
{
    char *rest;
    long long expiry = strtoll(holder, &rest, 10);
    pid_t pid = (pid_t)strtol(rest, &rest, 10);
    bool local = *rest && strcmp(rest + 1, this_host) == 0;
    return expiry < time(nullptr) || (local && pid > 0 && kill(pid, 0) < 0 && errno == ESRCH);
}

int lease_take(struct lease *lease, const char *path, uint64_t seconds, struct error *error)
{
    struct utsname host;
    uname(&host);
    snprintf(lease->path, sizeof lease->path, "%s", path);
    snprintf(lease->holder, sizeof lease->holder, "%lld %d %s", (long long)time(nullptr) + (long long)seconds,
             getpid(), host.nodename);
    char holder[sizeof lease->holder];
    if (read_holder(lease, holder) && has_lapsed(holder, host.nodename))
        unlink(path);
    if (symlink(lease->holder, path) == 0)
        return 1;
    /* NFS can report a failure when only its answer was lost. */
    return errno == EEXIST ? lease_is_held(lease) : error_errno(error, "cannot write %s", path);
}

bool lease_is_held(const struct lease *lease)
{
    char holder[sizeof lease->holder];
    return read_holder(lease, holder) && strcmp(holder, lease->holder) == 0;
}

void lease_release(const struct lease *lease)
{
    if (lease_is_held(lease))
        unlink(lease->path);
}
