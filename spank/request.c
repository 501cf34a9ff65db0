#include "spank/request.h"

#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spank/plugin.h"
#include "spank/redirect.h"

static int index_of(const struct option *options, const char *name)
{
    for (int i = 0; options && options[i].name; i++)
        if (strcmp(options[i].name, name) == 0)
            return i;
    return -1;
}

/* With a broken policy the option is ours, so that the user is told what is broken. */
static bool policy_allows_profile_option(void)
{
    struct error ignored;
    struct policy *policy = policy_load(plugin_config, &ignored);
    bool allowed = !policy || policy->slurm_profile_option;
    if (policy)
        policy_free(policy);
    return allowed;
}

/* Slurm disables a plugin's option that has the name of one of its own, and offers no hook before it
 * has refused our value or, matching substrings, taken "wallclock" for "all". This is the one place
 * that every option passes, from the command line or from #SBATCH lines. */
static int getopt_with_profile(int argc, char *const *argv, const char *letters, const struct option *options,
                               int *index)
{
    int value = getopt_long(argc, argv, letters, options, index);
    int theirs = index_of(options, "profile");
    if (theirs < 0 || value != options[theirs].val || !optarg || spec_belongs_to_slurm(optarg))
        return value;
    int ours = index_of(options, OPTION_NAME);
    if (ours < 0 || !policy_allows_profile_option())
        return value;
    if (index)
        *index = ours;
    return options[ours].val;
}

void request_adopt_profile_option(void)
{
    redirect_import("getopt_long", (void *)getopt_with_profile);
}

struct parser {
    void *options;
    bool (*is_set)(void *options, const char *name);
    char *(*get)(void *options, const char *name);
    int (*set)(void *options, const char *name, const char *value, bool early);
    bool (*reset)(void *options, const char *name);
    void (*release)(void **pointer);
};

static bool find_parser(struct parser *parser)
{
    *parser = (struct parser){
        .options = dlsym(RTLD_DEFAULT, "opt"),
        .is_set = dlsym(RTLD_DEFAULT, "slurm_option_isset"),
        .get = dlsym(RTLD_DEFAULT, "slurm_option_get"),
        .set = dlsym(RTLD_DEFAULT, "slurm_option_set"),
        .reset = dlsym(RTLD_DEFAULT, "slurm_option_reset"),
        .release = dlsym(RTLD_DEFAULT, "slurm_xfree"),
    };
    return parser->options && parser->is_set && parser->get && parser->set && parser->reset &&
           parser->release;
}

const char *request_get(const char *name, char *text, size_t size)
{
    struct parser parser;
    char *value = find_parser(&parser) && parser.is_set(parser.options, name)
                      ? parser.get(parser.options, name)
                      : nullptr;
    if (!value)
        return nullptr;
    snprintf(text, size, "%s", value);
    parser.release((void **)&value);
    return text;
}

/* As in "1,5-99:2%4". Slurm refuses what is malformed. */
uint32_t request_array_size(void)
{
    static char text[1 << 16];
    uint64_t size = 0;
    for (char *rest = request_get("array", text, sizeof text) ? text : nullptr; rest;
         rest = strchr(rest, ',')) {
        uint64_t first = strtoul(rest + strspn(rest, ",["), &rest, 10);
        uint64_t last = *rest == '-' ? strtoul(rest + 1, &rest, 10) : first;
        uint64_t stride = *rest == ':' ? strtoul(rest + 1, &rest, 10) : 1;
        size += last >= first && stride ? (last - first) / stride + 1 : 0;
    }
    return size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
}

/* "topo" keeps other jobs off a whole switch, which plain --exclusive would undo. */
static bool is_exclusive_already(void)
{
    char sharing[32];
    return request_get("exclusive", sharing, sizeof sharing) &&
           (strcmp(sharing, "exclusive") == 0 || strcmp(sharing, "allocation") == 0 ||
            strcmp(sharing, "topo") == 0);
}

bool request_whole_nodes(void)
{
    struct parser parser;
    if (!find_parser(&parser) || is_exclusive_already())
        return false;
    /* For srun --exclusive also means --exact, which would take cores from the step. */
    bool exact = parser.is_set(parser.options, "exact");
    bool changed = parser.set(parser.options, "exclusive", "exclusive", false) == 0;
    if (!exact && spank_context() == S_CTX_LOCAL)
        parser.reset(parser.options, "exact");
    return changed;
}
