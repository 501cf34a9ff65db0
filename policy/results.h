/* Where a job's results go. This only builds a path; the job's user makes the folder. */
#pragma once

#include "common/spec.h"
#include "policy/policy.h"

struct results_names {
    const char *work_dir;      /* absolute; relative paths start here */
    const char *job_id;        /* %j */
    const char *array_id;      /* %A; nullptr when the job is no array */
    const char *array_element; /* %a */
    const char *job_name;      /* %x; it cannot add a folder to the path or leave one */
    const char *user;          /* %u */
    const char *home;          /* a leading ~ */
};

/* The profile's out=, or else rankprof-<id> in the site's `results` folder or the working directory.
 * An array's element gets a folder of its own inside that, unless out= has %a or %j; *in_array then
 * says that the path's parent is the array's folder. policy and in_array may be nullptr. */
int policy_results_folder(const struct policy *policy, const struct spec *spec,
                          const struct results_names *names, char path[PATH_MAX], bool *in_array,
                          struct error *error);
