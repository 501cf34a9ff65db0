#include "policy/rules.h"

#include <confuse.h>
#include <fnmatch.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/task.h"
#include "common/util.h"

#define ENTRY_SIZE_MAX (64 << 20)

enum match { MATCH_NO, MATCH_MAYBE, MATCH_YES };

/* Looked up when a rule first needs it: the directory may be a slow server. */
struct identity {
    const struct policy_job *job;
    char name[LOGIN_NAME_MAX]; /* "" until looked up; the number for a user with no entry */
    gid_t *groups;
    int group_count;
};

static const char *user_name(struct identity *who)
{
    if (who->name[0])
        return who->name;
    struct passwd entry, *found = nullptr;
    char buffer[4096];
    getpwuid_r(who->job->uid, &entry, buffer, sizeof buffer, &found);
    if (found)
        snprintf(who->name, sizeof who->name, "%s", found->pw_name);
    else
        snprintf(who->name, sizeof who->name, "%u", who->job->uid);
    return who->name;
}

static bool is_number(const char *text, unsigned long *number)
{
    char *end;
    *number = strtoul(text, &end, 10);
    return end > text && !*end;
}

/* A group's entry holds all its members' names, so it can be of any size. */
static bool find_group(const char *name, unsigned long *gid)
{
    struct group entry, *found = nullptr;
    for (size_t size = 1 << 16; size <= ENTRY_SIZE_MAX; size *= 4) {
        char *buffer = malloc(size);
        bool too_small = buffer && getgrnam_r(name, &entry, buffer, size, &found) != 0;
        free(buffer);
        if (!too_small)
            break;
    }
    if (found)
        *gid = entry.gr_gid;
    return found || is_number(name, gid);
}

static enum match match_user(struct identity *who, const char *pattern)
{
    unsigned long uid;
    if (who->job->uid == POLICY_USER_UNKNOWN)
        return MATCH_MAYBE;
    if (is_number(pattern, &uid) && uid == who->job->uid)
        return MATCH_YES;
    return fnmatch(pattern, user_name(who), 0) == 0 ? MATCH_YES : MATCH_NO;
}

static enum match match_group(struct identity *who, const char *name)
{
    unsigned long gid;
    if (who->job->uid == POLICY_USER_UNKNOWN)
        return MATCH_MAYBE;
    if (!find_group(name, &gid))
        return MATCH_NO;
    if (!who->groups && (who->groups = malloc(NGROUPS_MAX * sizeof *who->groups))) {
        who->group_count = NGROUPS_MAX;
        if (getgrouplist(user_name(who), who->job->gid, who->groups, &who->group_count) < 0)
            who->group_count = NGROUPS_MAX;
    }
    for (int i = 0; who->groups && i < who->group_count; i++)
        if (who->groups[i] == gid)
            return MATCH_YES;
    return MATCH_NO;
}

static enum match match_fact(const char *fact, const char *pattern, int flags)
{
    if (!fact)
        return MATCH_MAYBE;
    return fnmatch(pattern, fact, flags) == 0 ? MATCH_YES : MATCH_NO;
}

/* Slurm folds the case of accounts, so a user could step round a rule by typing capitals. */
static enum match match_account(struct identity *who, const char *pattern)
{
    return match_fact(who->job->account, pattern, FNM_CASEFOLD);
}

static enum match match_partition(struct identity *who, const char *pattern)
{
    /* Of a list, the scheduler has yet to choose one. */
    const char *partition = who->job->partition;
    return match_fact(partition && strchr(partition, ',') ? nullptr : partition, pattern, 0);
}

static const struct condition {
    const char *keys[2]; /* Slurm's word and PBS's */
    enum match (*match)(struct identity *who, const char *value);
} conditions[] = {
    {{"partitions", "queues"}, match_partition},
    {{"accounts", "projects"}, match_account},
    {{"users"}, match_user},
    {{"groups"}, match_group},
};

static bool sets(cfg_t *section, const char *key)
{
    return cfg_getopt(section, key)->flags & CFGF_MODIFIED;
}

/* A condition that the rule leaves out holds for everyone, and one with an empty list for no one. */
static enum match match_condition(cfg_t *rule, const struct condition *condition, struct identity *who)
{
    bool stated = false;
    enum match best = MATCH_NO;
    for (size_t k = 0; k < ARRAY_SIZE(condition->keys) && condition->keys[k]; k++) {
        cfg_opt_t *list = cfg_getopt(rule, condition->keys[k]);
        stated |= sets(rule, condition->keys[k]);
        for (unsigned i = 0; i < cfg_opt_size(list) && best != MATCH_YES; i++) {
            enum match match = condition->match(who, cfg_opt_getnstr(list, i));
            best = MAX(best, match);
        }
    }
    return stated ? best : MATCH_YES;
}

static enum match match_rule(cfg_t *rule, struct identity *who)
{
    enum match worst = MATCH_YES;
    for (size_t i = 0; i < ARRAY_SIZE(conditions) && worst != MATCH_NO; i++) {
        enum match match = match_condition(rule, &conditions[i], who);
        worst = MIN(worst, match);
    }
    return worst;
}

enum looser { WHEN_HIGHER, WHEN_LOWER, WITH_MORE_BITS };

static void take_term(struct term *term, cfg_t *section, const char *name, enum match match,
                      enum looser looser)
{
    if (!sets(section, name))
        return;
    cfg_opt_t *key = cfg_getopt(section, name);
    long value = 0;
    for (unsigned i = 0; i < cfg_opt_size(key); i++)
        value |= key->type == CFGT_BOOL ? (long)cfg_opt_getnbool(key, i) : cfg_opt_getnint(key, i);
    if (match == MATCH_MAYBE && looser == WITH_MORE_BITS)
        term->value |= value;
    else if (match == MATCH_YES || (looser == WHEN_HIGHER ? value > term->value : value < term->value))
        *term = (struct term){value, cfg_title(section)};
}

static void take_terms(struct terms *terms, cfg_t *section, enum match match)
{
    take_term(&terms->allow, section, "allow", match, WHEN_HIGHER);
    take_term(&terms->analyses, section, "analyses", match, WITH_MORE_BITS);
    take_term(&terms->max_rate, section, "max_rate", match, WHEN_HIGHER);
    take_term(&terms->whole_nodes, section, "whole_nodes", match, WHEN_LOWER);
    take_term(&terms->max_array, section, "max_array", match, WHEN_HIGHER);
    take_term(&terms->users_may_turn_off, section, "users_may_turn_off", match, WHEN_HIGHER);
    if (match != MATCH_YES)
        return;
    take_term(&terms->open_perf_events, section, "open_perf_events", match, WHEN_HIGHER);
    if (sets(section, "reason"))
        terms->reason = cfg_getstr(section, "reason");
    if (sets(section, "default"))
        terms->default_profile = cfg_getstr(section, "default");
    if (sets(section, "default_fraction"))
        terms->default_fraction = cfg_getfloat(section, "default_fraction");
}

void rules_apply(const struct policy *policy, const struct policy_job *job, struct terms *terms)
{
    *terms = (struct terms){
        .allow = {.value = true},
        .analyses = {.value = ~(long)ANALYSIS_SYSTEM},
        .max_rate = {.value = RATE_MAX},
        .whole_nodes = {.value = true},
        .max_array = {.value = 32},
        .users_may_turn_off = {.value = true},
        .open_perf_events = {.value = false},
        .default_fraction = 1,
    };
    take_terms(terms, policy->file, MATCH_YES);
    struct identity who = {.job = job};
    for (unsigned i = 0; i < cfg_size(policy->file, "rule"); i++) {
        cfg_t *rule = cfg_getnsec(policy->file, "rule", i);
        enum match match = match_rule(rule, &who);
        if (match != MATCH_NO)
            take_terms(terms, rule, match);
    }
    free(who.groups);
}
