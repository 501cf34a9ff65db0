/* A scratch folder with a policy file in it, for the tests of policy/. */
#pragma once

#include "tests/unit/unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "policy/policy.h"

static char scratch[] = "/tmp/rankprof-test-XXXXXX";

static inline int enter_scratch(void **)
{
    umask(022);
    return mkdtemp(scratch) ? setenv("HOME", scratch, 1) : -1;
}

static inline int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static inline int leave_scratch(void **)
{
    return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static inline const char *in_scratch(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", scratch, name);
    return path;
}

static inline const char *write_file(const char *name, const char *text)
{
    const char *path = in_scratch(name);
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    assert_true(file && fclose(file) == 0 && written);
    return path;
}

static inline struct policy *policy_from(const char *text)
{
    struct error error;
    struct policy *policy = policy_load(write_file("rankprof.conf", text), &error);
    if (!policy) {
        fail_msg("%s", error.text);
        abort();
    }
    return policy;
}
