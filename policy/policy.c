#include "policy/policy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/hash.h"
#include "common/task.h"
#include "policy/conf.h"
#include "policy/counters.h"
#include "policy/counters_syntax.h"
#include "policy/decide.h"
#include "policy/presets.h"
#include "policy/trust.h"
#include "policy/values.h"

#define DAY 86400
#define BUDGET_LEAST (256 << 10)
#define TITLED (CFGF_MULTI | CFGF_TITLE | CFGF_NO_TITLE_DUPES)

/* The keys of both the top level and a rule. rules.c holds their defaults. */
#define TERM_KEYS                                                                                            \
    CFG_BOOL("allow", cfg_false, CFGF_NODEFAULT), CFG_STR("reason", nullptr, CFGF_NODEFAULT),                \
        CFG_INT_LIST_CB("analyses", nullptr, CFGF_NODEFAULT, value_analysis),                                \
        CFG_INT_CB("max_rate", 0, CFGF_NODEFAULT, value_count),                                              \
        CFG_BOOL("whole_nodes", cfg_false, CFGF_NODEFAULT),                                                  \
        CFG_INT_CB("max_array", 0, CFGF_NODEFAULT, value_count),                                             \
        CFG_STR_CB("default", nullptr, CFGF_NODEFAULT, value_default),                                       \
        CFG_FLOAT_CB("default_fraction", 0, CFGF_NODEFAULT, value_fraction),                                 \
        CFG_BOOL("users_may_turn_off", cfg_false, CFGF_NODEFAULT),                                           \
        CFG_BOOL("open_perf_events", cfg_false, CFGF_NODEFAULT)

/* A profile can be checked only when all presets are read. The top level then no longer knows the line
 * of its default, so that is noted on the way; a section keeps the line on which it ends. */
static int top_default_line;

static int value_default(cfg_t *section, cfg_opt_t *, const char *text, void *result)
{
    if (!cfg_title(section))
        top_default_line = section->line;
    *(const char **)result = text;
    return 0;
}

static int check_finding(cfg_t *file, cfg_opt_t *key)
{
    cfg_t *finding = cfg_opt_getnsec(key, cfg_opt_size(key) - 1);
    if (cfg_size(finding, "metric") && cfg_size(finding, "text") &&
        cfg_size(finding, "above") + cfg_size(finding, "below") == 1)
        return 0;
    cfg_error(file, "finding '%s' needs a metric, a text, and either above or below", cfg_title(finding));
    return -1;
}

static int check_command(cfg_t *file, cfg_opt_t *key)
{
    if (!cfg_opt_size(key) || cfg_opt_getnstr(key, 0)[0] == '/')
        return 0;
    cfg_error(file, "report_command must begin with a program's absolute path");
    return -1;
}

static int check_deadline(cfg_t *file, cfg_opt_t *key)
{
    if (cfg_opt_getnint(key, 0) >= 1 && cfg_opt_getnint(key, 0) <= 3600)
        return 0;
    cfg_error(file, "epilogue_deadline must be from 1s to 1h");
    return -1;
}

static int check_programs(cfg_t *file, cfg_opt_t *key)
{
    size_t size = 0;
    for (unsigned i = 0; i < cfg_opt_size(key); i++) {
        if (strpbrk(cfg_opt_getnstr(key, i), ":/")) {
            cfg_error(file, "skip_programs takes programs' names, without ':' or a folder");
            return -1;
        }
        size += strlen(cfg_opt_getnstr(key, i)) + 1;
    }
    if (size <= sizeof((struct decision *)nullptr)->skip_programs)
        return 0;
    cfg_error(file, "skip_programs is too long; use patterns such as \"gaussian*\"");
    return -1;
}

static cfg_opt_t checked(cfg_opt_t key, cfg_validate_callback_t check)
{
    key.validcb = check;
    return key;
}

static cfg_t *parse(char *text, const char *path, struct error *error)
{
    cfg_opt_t rule[] = {
        CFG_STR_LIST("users", nullptr, CFGF_NODEFAULT),
        CFG_STR_LIST("groups", nullptr, CFGF_NODEFAULT),
        CFG_STR_LIST("accounts", nullptr, CFGF_NODEFAULT),
        CFG_STR_LIST("projects", nullptr, CFGF_NODEFAULT),
        CFG_STR_LIST("partitions", nullptr, CFGF_NODEFAULT),
        CFG_STR_LIST("queues", nullptr, CFGF_NODEFAULT),
        TERM_KEYS,
        CFG_END(),
    };
    cfg_opt_t finding[] = {
        CFG_STR_CB("metric", nullptr, CFGF_NODEFAULT, value_metric),
        CFG_FLOAT_CB("above", 0, CFGF_NODEFAULT, value_number),
        CFG_FLOAT_CB("below", 0, CFGF_NODEFAULT, value_number),
        CFG_STR("text", nullptr, CFGF_NODEFAULT),
        CFG_END(),
    };
    cfg_opt_t keys[] = {
        CFG_BOOL("enabled", cfg_true, CFGF_NONE),
        CFG_BOOL("slurm_profile_option", cfg_true, CFGF_NONE),
        CFG_STR_CB("spool", POLICY_SPOOL_DEFAULT, CFGF_NONE, value_absolute_path),
        CFG_INT_CB("spool_limit", 1 << 30, CFGF_NONE, value_bytes),
        CFG_INT_CB("spool_expiry", 7 * DAY, CFGF_NONE, value_seconds),
        CFG_STR("results", "", CFGF_NONE),
        CFG_STR_LIST("readers", nullptr, CFGF_NODEFAULT),
        checked((cfg_opt_t)CFG_INT_CB("epilogue_deadline", 30, CFGF_NONE, value_seconds), check_deadline),
        checked((cfg_opt_t)CFG_STR_LIST("report_command", nullptr, CFGF_NODEFAULT), check_command),
        CFG_STR_CB("archive", nullptr, CFGF_NODEFAULT, value_absolute_path),
        CFG_INT_CB("record_expiry", 30 * DAY, CFGF_NONE, value_seconds),
        CFG_INT_CB("figures_expiry", 400 * DAY, CFGF_NONE, value_seconds),
        CFG_INT_CB("min_run_time", 0, CFGF_NONE, value_seconds),
        checked((cfg_opt_t)CFG_STR_LIST("skip_programs", nullptr, CFGF_NODEFAULT), check_programs),
        TERM_KEYS,
        CFG_SEC("rule", rule, TITLED),
        presets_section(),
        counters_section(),
        checked((cfg_opt_t)CFG_SEC("finding", finding, TITLED), check_finding),
        CFG_END(),
    };
    return conf_parse(keys, text, path, error);
}

static int check_default(struct policy *policy, cfg_t *section, int line, struct error *error)
{
    const char *text = cfg_getstr(section, "default");
    struct spec spec;
    if (!text || !*text)
        return 0;
    if (presets_parse(policy->file, NO_USER, text, &spec, error))
        return error_prefix(error, "%s:%d: default", policy->path, line);
    if (spec.out[0])
        return error_set(error,
                         "%s:%d: a default's records go to the archive, so it cannot have out=", policy->path,
                         line);
    if (!spec.off && !policy->archive)
        return error_set(error, "%s:%d: a default needs archive = \"DIR\" for its records", policy->path,
                         line);
    policy->has_default |= !spec.off;
    return 0;
}

static int check_profiles(struct policy *policy, struct error *error)
{
    for (unsigned i = 0; i < cfg_size(policy->file, "preset"); i++) {
        cfg_t *preset = cfg_getnsec(policy->file, "preset", i);
        struct spec spec;
        if (presets_parse(policy->file, NO_USER, cfg_getstr(preset, "profile"), &spec, error))
            return error_prefix(error, "%s:%d: preset '%s'", policy->path, preset->line, cfg_title(preset));
    }
    for (unsigned i = 0; i < cfg_size(policy->file, "rule"); i++) {
        cfg_t *rule = cfg_getnsec(policy->file, "rule", i);
        if (check_default(policy, rule, rule->line, error))
            return -1;
    }
    return check_default(policy, policy->file, top_default_line, error);
}

static const char **string_list(cfg_t *file, const char *name)
{
    unsigned count = cfg_size(file, name);
    const char **list = calloc(count + 1, sizeof *list);
    for (unsigned i = 0; list && i < count; i++)
        list[i] = cfg_getnstr(file, name, i);
    return list;
}

static struct policy_finding *finding_list(cfg_t *file)
{
    unsigned count = cfg_size(file, "finding");
    struct policy_finding *findings = calloc(count + 1, sizeof *findings);
    for (unsigned i = 0; findings && i < count; i++) {
        cfg_t *finding = cfg_getnsec(file, "finding", i);
        bool above = cfg_size(finding, "above");
        findings[i] = (struct policy_finding){
            .name = cfg_title(finding),
            .metric = cfg_getstr(finding, "metric"),
            .text = cfg_getstr(finding, "text"),
            .above = above,
            .threshold = cfg_getfloat(finding, above ? "above" : "below"),
        };
    }
    return findings;
}

static int take_settings(struct policy *policy, struct error *error)
{
    cfg_t *file = policy->file;
    policy->enabled = cfg_getbool(file, "enabled");
    policy->slurm_profile_option = cfg_getbool(file, "slurm_profile_option");
    policy->spool = cfg_getstr(file, "spool");
    policy->spool_limit = (uint64_t)cfg_getint(file, "spool_limit");
    policy->spool_expiry = (uint64_t)cfg_getint(file, "spool_expiry");
    policy->results = cfg_getstr(file, "results");
    policy->readers = string_list(file, "readers");
    policy->epilogue_deadline = (uint64_t)cfg_getint(file, "epilogue_deadline");
    policy->archive = cfg_getstr(file, "archive");
    policy->record_expiry = (uint64_t)cfg_getint(file, "record_expiry");
    policy->figures_expiry = (uint64_t)cfg_getint(file, "figures_expiry");
    policy->findings = finding_list(file);
    policy->finding_count = cfg_size(file, "finding");
    bool has_command = cfg_size(file, "report_command");
    policy->report_command = has_command ? string_list(file, "report_command") : nullptr;
    if (!policy->readers || !policy->findings || (has_command && !policy->report_command))
        return error_errno(error, "cannot load %s", policy->path);
    return 0;
}

static int read_file(struct policy *policy, struct error *error)
{
    int fd = open(policy->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && errno != ENOENT)
        return error_errno(error, "cannot read %s", policy->path);
    char none[] = "", *text = none;
    if (fd >= 0) {
        policy->from_file = true;
        text = conf_read(fd, policy->path, error);
        close(fd);
    }
    policy->checksum = text ? (uint32_t)hash_text(text) : 0;
    if (text && policy->from_file && trust_check(policy->path, error))
        error_prefix(error, "%s is not trusted", policy->path);
    else if (text)
        policy->file = parse(text, policy->path, error);
    if (text != none)
        free(text);
    return policy->file ? 0 : -1;
}

struct policy *policy_load(const char *path, struct error *error)
{
    struct policy *policy = calloc(1, sizeof *policy + strlen(path) + 1);
    if (!policy) {
        error_errno(error, "cannot load %s", path);
        return nullptr;
    }
    policy->path = memcpy(policy + 1, path, strlen(path) + 1);
    if (read_file(policy, error) || take_settings(policy, error) ||
        counters_check(policy->file, path, error) || check_profiles(policy, error)) {
        policy_free(policy);
        return nullptr;
    }
    return policy;
}

void policy_free(struct policy *policy)
{
    if (!policy)
        return;
    if (policy->file)
        cfg_free(policy->file);
    free((void *)policy->readers);
    free((void *)policy->report_command);
    free((void *)policy->findings);
    free(policy);
}

const char *policy_user_path(void)
{
    const char *path = secure_getenv("RANKPROF_CONFIG");
    return path && *path ? path : POLICY_PATH;
}

uint64_t policy_rank_budget(const struct policy *policy, uint32_t ranks_on_node)
{
    uint64_t share = policy->spool_limit / MAX(ranks_on_node, 1);
    return MAX(MIN(share, BUDGET_DEFAULT), BUDGET_LEAST);
}
