#include "policy/decide.h"

#include <confuse.h>
#include <string.h>
#include <sys/param.h>

#include "common/hash.h"
#include "common/task.h"
#include "policy/presets.h"
#include "policy/rules.h"

#define SHARED_HINT "add 'shared' to the profile"

int policy_parse_profile(const struct policy *policy, uid_t uid, const char *text, struct spec *spec,
                         struct error *error)
{
    return presets_parse(policy ? policy->file : nullptr, uid, text, spec, error);
}

/* The hash is mixed again, so that consecutive job numbers are drawn evenly. */
static bool is_drawn(const char *id, double fraction)
{
    if (!id)
        return fraction > 0;
    uint64_t hash = hash_text(id);
    hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (double)(hash >> 11) * 0x1p-53 < fraction;
}

static void lower_own_rate(struct spec *spec, const struct terms *terms)
{
    if (spec_rate(spec) > terms->max_rate.value)
        spec->rate = (uint32_t)terms->max_rate.value;
    /* How often a period comes round is known only as the job runs, so the collector holds it to this. */
    spec->max_rate = (uint32_t)MIN(terms->max_rate.value, RATE_MAX);
    for (unsigned i = 0; i < spec->sampled.count; i++)
        if (spec->sampled.events[i].by_frequency)
            spec->sampled.events[i].period = MIN(spec->sampled.events[i].period, spec->max_rate);
}

static void apply_default(const struct policy *policy, const struct policy_job *job,
                          const struct terms *terms, struct decision *decision)
{
    struct spec spec;
    struct error checked_at_load;
    if (!terms->allow.value || !terms->default_profile || !*terms->default_profile ||
        !is_drawn(job->id, terms->default_fraction) ||
        presets_parse(policy->file, NO_USER, terms->default_profile, &spec, &checked_at_load) || spec.off)
        return;
    lower_own_rate(&spec, terms);
    spec.shared = spec.quiet = true;
    decision->verdict = VERDICT_DEFAULT;
    decision->spec = spec;
    decision->min_run_time = (uint64_t)cfg_getint(policy->file, "min_run_time");
    char *end = decision->skip_programs;
    for (unsigned i = 0; i < cfg_size(policy->file, "skip_programs"); i++)
        end = stpcpy(stpcpy(end, i ? ":" : ""), cfg_getnstr(policy->file, "skip_programs", i));
}

/* Returns the term that the request breaks, or nullptr. */
static const struct term *find_breach(const struct spec *spec, const struct policy_job *job,
                                      const struct terms *terms, struct error *what)
{
    unsigned forbidden = spec->analyses & ~(unsigned)terms->analyses.value;
    if (!terms->allow.value) {
        error_set(what, "does not allow this job a profile; submit it without one");
        return &terms->allow;
    }
    if (forbidden) {
        error_set(what, "does not allow this job '%s'", spec_analysis_name(forbidden & -forbidden));
        return &terms->analyses;
    }
    if (spec->rate > terms->max_rate.value) {
        error_set(what, "allows this job at most rate=%ld, not rate=%u", terms->max_rate.value, spec->rate);
        return &terms->max_rate;
    }
    for (unsigned i = 0; i < spec->sampled.count; i++) {
        const struct event_request *event = &spec->sampled.events[i];
        if (event->by_frequency && event->period > (uint64_t)terms->max_rate.value) {
            error_set(what, "allows this job at most %s@f%ld, not @f%u", event->name, terms->max_rate.value,
                      (unsigned)event->period);
            return &terms->max_rate;
        }
    }
    if (spec->shared && terms->whole_nodes.value) {
        error_set(what, "does not allow this job 'shared': a profiled job gets whole nodes");
        return &terms->whole_nodes;
    }
    if (!spec->shared && job->array_size > terms->max_array.value) {
        error_set(what,
                  "gives whole nodes to arrays of at most %ld elements, and this one has %u; "
                  "profile a smaller array%s",
                  terms->max_array.value, job->array_size,
                  terms->whole_nodes.value ? "" : ", or " SHARED_HINT);
        return &terms->max_array;
    }
    return nullptr;
}

static void admit(const struct policy_job *job, const struct terms *terms, struct decision *decision)
{
    struct error what;
    const struct term *breach = find_breach(&decision->spec, job, terms, &what);
    if (breach) {
        char rule[96] = "";
        if (breach->rule)
            snprintf(rule, sizeof rule, " (rule '%.80s')", breach->rule);
        bool has_reason = terms->reason && *terms->reason;
        error_set(&decision->message, "the site's policy%s %s%s%s", rule, what.text, has_reason ? ". " : "",
                  has_reason ? terms->reason : "");
        decision->verdict = VERDICT_REFUSED;
        return;
    }
    lower_own_rate(&decision->spec, terms);
    decision->verdict = VERDICT_ASKED;
    decision->whole_nodes = !decision->spec.shared;
    decision->may_share = !terms->whole_nodes.value;
    decision->open_perf_events = terms->open_perf_events.value;
    if (decision->whole_nodes)
        error_set(&decision->message,
                  "a profiled job gets whole nodes and is charged for them, and a bare mpirun may start more "
                  "ranks there%s",
                  decision->may_share ? "; to do without, " SHARED_HINT : "");
}

/* `off` asks for nothing, so not even a broken policy refuses it. */
static void decide_without_policy(const struct error *load_error, const struct policy_job *job,
                                  struct decision *decision)
{
    if (!job->profile ||
        (!spec_parse(&decision->spec, job->profile, nullptr, &decision->message) && decision->spec.off))
        return;
    decision->verdict = VERDICT_REFUSED;
    error_set(&decision->message, "no job can be profiled until the site mends its policy: %s",
              load_error->text);
}

void policy_decide(const struct policy *policy, const struct error *load_error, const struct policy_job *job,
                   struct decision *decision)
{
    *decision = (struct decision){.verdict = VERDICT_UNPROFILED};
    if (!policy) {
        decide_without_policy(load_error, job, decision);
        return;
    }
    if (!policy->enabled) {
        if (job->profile)
            error_set(&decision->message, "profiling is turned off at this site; the job runs without it");
        return;
    }
    if (job->profile && policy_parse_profile(policy, job->user_presets ? job->uid : NO_USER, job->profile,
                                             &decision->spec, &decision->message)) {
        decision->verdict = VERDICT_REFUSED;
        return;
    }
    /* Without an archive there is no default, and a job that does not ask needs no look-up. */
    if (!job->profile && !policy->archive)
        return;

    struct terms terms;
    rules_apply(policy, job, &terms);
    if (job->profile && !decision->spec.off) {
        admit(job, &terms, decision);
    } else if (!job->profile || !terms.users_may_turn_off.value) {
        apply_default(policy, job, &terms, decision);
        if (job->profile && decision->verdict == VERDICT_DEFAULT)
            error_set(&decision->message, "'off' does not turn off the site's default profile");
    }
}

void policy_verify_node(struct decision *decision, const char *node, const char *why_shared)
{
    if (!why_shared)
        return;
    decision->open_perf_events = false;
    if (decision->verdict != VERDICT_ASKED || !decision->whole_nodes)
        return;
    decision->verdict = VERDICT_REFUSED;
    error_set(&decision->message,
              "a profile needs whole nodes, but other jobs can run on %s: %s. Ask for the profile when you "
              "submit the job, on nodes that the site does not oversubscribe%s",
              node, why_shared, decision->may_share ? ", or " SHARED_HINT : "");
}
