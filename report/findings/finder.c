#include "report/findings/finder.h"

#include <math.h>
#include <string.h>

#include "common/util.h"
#include "report/analysis.h"
#include "report/order.h"

/* Causes come before the symptoms that they explain. */
static const struct finder_row finders[] = {
    {"memory", find_memory, 0},
    {"silence", find_silence, NEEDS_NO_GPU},
    {"shared_core", find_shared_core, NEEDS_SAMPLES},
    {"imbalance", find_imbalance, NEEDS_SAMPLES | NEEDS_LIKE_PAUSES},
    {"slow_node", find_slow_node, NEEDS_SAMPLES | NEEDS_LIKE_PAUSES},
    {"stalled_rank", find_stalled_rank, NEEDS_SAMPLES | NEEDS_NO_GPU | NEEDS_LIKE_PAUSES},
    {"serial", find_serial, NEEDS_SAMPLES | NEEDS_NO_GPU},
    {"uneven_threads", find_uneven_threads, NEEDS_SAMPLES | NEEDS_NO_GPU},
    {"openmp", find_openmp, NEEDS_SAMPLES | NEEDS_NO_GPU},
    {"mpi", find_mpi, NEEDS_SAMPLES},
    {"io", find_io, NEEDS_SAMPLES},
    {"kernel", find_kernel, NEEDS_SAMPLES},
    {"idle_cores", find_idle_cores, NEEDS_NO_GPU},
    {"crowded", find_crowded, NEEDS_NO_GPU},
    {"blocked", find_blocked, NEEDS_NO_GPU},
    {"unoptimised", find_unoptimised, NEEDS_SAMPLES},
};

static void add(struct summary *summary, struct finding finding)
{
    *POOL_APPEND(summary->pool, summary->findings, summary->finding_count) = finding;
}

static int try_finder(struct summary *summary, const char *name, finder *find, unsigned needs)
{
    if ((needs & NEEDS_SAMPLES && summary->quality.samples < SAMPLES_ENOUGH) ||
        (needs & NEEDS_LIKE_PAUSES && !summary->usage->pauses.are_alike) ||
        (needs & NEEDS_NO_GPU && job_has_gpus(summary->scope->profile)))
        return 0;
    struct finding finding = {.name = name, .stake = NAN};
    int found = find(summary, &finding);
    if (found > 0)
        add(summary, finding);
    return found;
}

static void apply_rule(struct summary *summary, const struct report_rule *rule)
{
    double value = NAN;
    enum unit unit = UNIT_NUMBER;
#define LOOK_UP(name, its_unit)                                                                              \
    if (!strcmp(rule->metric, #name)) {                                                                      \
        value = summary->figures.name;                                                                       \
        unit = UNIT_##its_unit;                                                                              \
    }
    FIGURES(LOOK_UP)
#undef LOOK_UP
    if (!(rule->below ? value < rule->threshold : value > rule->threshold))
        return;
    const char *evidence =
        pool_printf(summary->pool, "This site's advice: %s is %s, which is %s %s.", rule->metric,
                    numeral_for_people(value, unit).text, rule->below ? "below" : "above",
                    numeral_for_people(rule->threshold, unit).text);
    add(summary, (struct finding){.name = "site", .stake = NAN, .title = rule->text, .evidence = evidence});
}

static void rank_findings(struct summary *summary)
{
    size_t count = summary->finding_count;
    double *stakes = POOL_NEW(summary->pool, double, count);
    for (size_t i = 0; i < count; i++)
        stakes[i] = summary->findings[i].stake;
    const uint32_t *order = order_by_weight(summary->pool, stakes, count);
    struct finding *ranked = POOL_NEW(summary->pool, struct finding, count);
    for (size_t i = 0; i < count; i++)
        ranked[i] = summary->findings[order[i]];
    summary->findings = ranked;
}

int findings_collect(struct summary *summary)
{
    for (const struct analysis_report *const *report = analysis_reports; *report; report++)
        for (const struct finder_row *row = (*report)->finders; row && row->name; row++)
            if (analysis_applies(*report, summary->scope) &&
                try_finder(summary, row->name, row->find, row->needs) < 0)
                return -1;
    for (size_t i = 0; i < ARRAY_SIZE(finders); i++)
        if (try_finder(summary, finders[i].name, finders[i].find, finders[i].needs) < 0)
            return -1;
    join_waiting_and_cause(summary);
    const struct report_settings *settings = &summary->scope->query.settings;
    for (size_t i = 0; i < settings->rule_count; i++)
        apply_rule(summary, &settings->rules[i]);
    /* It matters least, and of those with no stake the earlier come first. */
    if (try_finder(summary, "no_debug_info", find_no_debug_info, NEEDS_SAMPLES) < 0)
        return -1;
    rank_findings(summary);
    return 0;
}

double stake_of(const struct summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->finding_count; i++)
        if (!strcmp(summary->findings[i].name, name))
            return summary->findings[i].stake;
    return 0;
}

double as_elapsed(const struct summary *summary, double cpu_time)
{
    return fmin(cpu_time / summary->usage->cores, summary->usage->elapsed);
}

struct numeral say_share_of_run(const struct summary *summary, double stake)
{
    return say_share(stake / fmax(summary->usage->elapsed, stake));
}

const char *say_spot(struct pool *pool, const struct hotspot *spot, struct finding *finding)
{
    const char *label = hotspot_label(pool, spot, LABEL_WIDTH);
    if (!*spot->file || !spot->line)
        return label;
    if (!finding->file) {
        finding->file = spot->file;
        finding->line = spot->line;
    }
    return pool_printf(pool, "%s (%s:%u)", label, text_shorten(pool, text_basename(spot->file), LABEL_WIDTH),
                       spot->line);
}

const char *say_hotspots(const struct summary *summary, enum work_kind kind, struct finding *finding)
{
    struct pool *pool = summary->pool;
    const struct hotspots *hotspots = summary->hotspots;
    const char *text = "";
    for (size_t i = 0, said = 0; i < hotspots->count && said < 2; i++) {
        const struct hotspot *spot = &hotspots->spots[i];
        if (spot->kind != kind || (said && spot->amount < 0.1 * hotspots->of_kind[kind]))
            continue;
        text =
            pool_printf(pool, "%s%s%s takes %s%s", text, said ? "; " : "", say_spot(pool, spot, finding),
                        say_share(spot->amount / summary->scope->total).text, said ? "" : " of the CPU time");
        said++;
    }
    return text;
}

const char *say_function(const struct summary *summary, uint32_t function, struct finding *finding)
{
    const struct hotspots *hotspots = summary->hotspots;
    for (const struct hotspot *spot = hotspots->spots; spot < hotspots->spots + hotspots->count; spot++)
        if (spot->function == function && !work_is_waiting(spot->kind))
            return say_spot(summary->pool, spot, finding);
    return text_brief(summary->pool, summary->scope->profile->functions[function].name, LABEL_WIDTH);
}

int each_useful_value(const struct summary *summary, const struct profile_rank *rank, useful_visitor *visit,
                      void *argument)
{
    struct profile *profile = summary->scope->profile;
    struct profile_details details;
    if (profile_read_rank(profile, (size_t)(rank - profile->ranks), READ_VALUES, &details,
                          summary->scope->error) < 0)
        return -1;
    for (const struct profile_value *value = details.values; value < details.values + details.value_count;
         value++) {
        const struct work *work = &summary->hotspots->work[profile->points[value->point].context];
        if (value->metric == METRIC_CPU_TIME && !work_is_waiting(work->kind))
            visit(argument, value->thread, profile->contexts[work->charged].function, work->in_region,
                  to_seconds(value->amount));
    }
    return 0;
}

static void add_to_function(void *sums, uint32_t, uint32_t function, bool, double seconds)
{
    ((double *)sums)[function] += seconds;
}

double *useful_by_function(const struct summary *summary, const size_t *members, size_t count)
{
    double *sums = POOL_NEW(summary->pool, double, summary->scope->profile->function_count);
    for (size_t i = 0; i < count; i++)
        if (each_useful_value(summary, summary->scope->ranks[members[i]], add_to_function, sums) < 0)
            return nullptr;
    return sums;
}

double *useful_of_all(const struct summary *summary)
{
    const struct hotspots *hotspots = summary->hotspots;
    double *sums = POOL_NEW(summary->pool, double, summary->scope->profile->function_count);
    for (const struct hotspot *spot = hotspots->spots; spot < hotspots->spots + hotspots->count; spot++)
        if (!work_is_waiting(spot->kind))
            sums[spot->function] += spot->amount;
    return sums;
}
