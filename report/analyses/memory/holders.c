#include "report/analyses/memory/holders.h"

#include <fnmatch.h>

#include "common/heap_format.h"
#include "common/util.h"
#include "report/keys.h"

static const struct raw_form metrics = HEAP_METRICS, rank_ledger = HEAP_RANK;

static const int column_of[MEASURE_COUNT] = {[ALLOCATED] = HEAP_ALLOCATED,
                                             [AT_PEAK] = HEAP_AT_PEAK,
                                             [NEVER_FREED] = HEAP_NEVER_FREED,
                                             [ALLOCATIONS] = HEAP_ALLOCATIONS,
                                             [GROWING] = HEAP_GROWING};

/* Functions that only pass a request on, once they have lost their leading underscores, as extended globs.
 * C++'s containers are among them, as they say nothing of what they hold. */
static const char *const thin_wrappers[] = {
    "operator new*",
    "@(std|gnu_cxx)::*",
    "Eigen::internal::*aligned_*",
    "?(GI_)*(_)?(libc_)@(strdup|strndup|wcsdup|reallocarray)",
    "?(gfortrani_|x|g_|g_try_)@(?(x)malloc|?(x)calloc|?(x)realloc|strdup)?(0)?(array|_n)",
    "for_alloc*",
    "fftw?([flq])_@(?(kernel_)malloc*|alloc_*)",
    "PetscMalloc*",
    "@(rust|rdl)_?(re)alloc*",
    "alloc::@(alloc|raw_vec)::*",
    "Py@(Mem|Object)_?(Raw)@(Malloc|Calloc|Realloc)",
    "PyDataMem_*",
};

static bool is_thin_wrapper(const struct profile_function *function)
{
    const char *name = function->name + strspn(function->name, "_");
    for (size_t i = 0; i < ARRAY_SIZE(thin_wrappers); i++)
        if (fnmatch(thin_wrappers[i], name, FNM_EXTMATCH) == 0)
            return true;
    return is_system_header(function->file);
}

uint32_t measure_metric(const struct profile *profile, enum measure measure)
{
    return metric_named(profile, metrics.columns[column_of[measure]].name);
}

struct gathering {
    struct scope *scope;
    const struct work *work;
    struct holders *holders;
    struct keys keys;
    enum { UNEXAMINED, THIN, THICK } * kinds; /* of each function */
};

static bool looks_through(struct gathering *gathering, uint32_t context)
{
    const struct profile *profile = gathering->scope->profile;
    uint32_t function = profile->contexts[context].function;
    if (gathering->kinds[function] == UNEXAMINED)
        gathering->kinds[function] = is_thin_wrapper(&profile->functions[function]) ? THIN : THICK;
    return gathering->kinds[function] == THIN && profile->contexts[context].call_site != PROFILE_NONE;
}

static struct holder holder_at(struct gathering *gathering, uint32_t point)
{
    const struct profile *profile = gathering->scope->profile;
    uint32_t context = profile->points[point].context;
    struct holder holder = {site_of(profile, point) - profile->sites, PROFILE_NONE, {}};
    for (; looks_through(gathering, context); context = profile->contexts[context].parent)
        holder.call = profile->contexts[context].call_site;
    const struct work *work = &gathering->work[context];
    if (work->in_program && !work->in_call && function_of(profile, context)->kind == FUNCTION_NAMED)
        holder.own_call = holder.call;
    else if (work->called != PROFILE_NONE)
        holder.own_call = profile->contexts[work->called].call_site;
    return holder;
}

static void add(struct gathering *gathering, uint32_t point, enum measure measure, double amount)
{
    struct holders *holders = gathering->holders;
    if (holders->of_point[point] == PROFILE_NONE) {
        struct holder holder = holder_at(gathering, point);
        holders->of_point[point] =
            keys_number(&gathering->keys, (struct key){.numbers = {holder.call, holder.own_call}});
        if (holders->of_point[point] == holders->count)
            *POOL_APPEND(gathering->scope->pool, holders->list, holders->count) = holder;
    }
    holders->list[holders->of_point[point]].amounts[measure] += amount;
    holders->totals[measure] += amount;
}

static struct gathering begin_gathering(struct scope *scope, const struct work *work)
{
    struct gathering gathering = {
        scope,
        work,
        POOL_NEW(scope->pool, struct holders, 1),
        {.pool = scope->pool},
        pool_array(scope->pool, scope->profile->function_count, sizeof *gathering.kinds)};
    gathering.holders->of_point = POOL_NEW(scope->pool, uint32_t, scope->profile->point_count);
    for (size_t i = 0; i < scope->profile->point_count; i++)
        gathering.holders->of_point[i] = PROFILE_NONE;
    return gathering;
}

struct holders *holders_of(struct scope *scope, const struct work *work)
{
    struct gathering gathering = begin_gathering(scope, work);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
        uint32_t metric = measure_metric(scope->profile, measure);
        if (metric == PROFILE_NONE)
            continue;
        const struct scope *measured = scope_in_metric(scope, metric);
        if (!measured)
            return nullptr;
        for (uint32_t point = 0; point < scope->profile->point_count; point++)
            if (measured->of_point[point] > 0)
                add(&gathering, point, measure, measured->of_point[point]);
    }
    return gathering.holders;
}

static uint64_t rank_amount(const struct profile *profile, const struct profile_details *details, int column)
{
    for (size_t i = 0; i < details->entry_count; i++) {
        const struct profile_quantity *quantity = &profile->quantities[details->entries[i].quantity];
        if (!strcmp(quantity->ledger, rank_ledger.ledger) &&
            !strcmp(quantity->name, rank_ledger.columns[column].name))
            return details->entries[i].amount;
    }
    return 0;
}

struct holders *holders_of_ranks(struct scope *scope, const struct work *work, const size_t *members,
                                 size_t count)
{
    struct profile *profile = scope->profile;
    struct gathering gathering = begin_gathering(scope, work);
    uint32_t metric_of[MEASURE_COUNT];
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        metric_of[measure] = measure_metric(profile, measure);
    for (size_t i = 0; i < count; i++) {
        struct profile_details details;
        if (profile_read_rank(profile, (size_t)(scope->ranks[members[i]] - profile->ranks),
                              READ_VALUES | READ_ENTRIES, &details, scope->error) < 0)
            return nullptr;
        for (const struct profile_value *value = details.values; value < details.values + details.value_count;
             value++)
            for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
                if (value->metric == metric_of[measure])
                    add(&gathering, value->point, measure, (double)value->amount);
        gathering.holders->is_partial |= !heap_is_known(rank_amount(profile, &details, HEAP_PEAK),
                                                        rank_amount(profile, &details, HEAP_UNSEEN));
    }
    return gathering.holders;
}

const struct holder *holder_with_most(const struct holders *holders, enum measure measure,
                                      const struct holder *except)
{
    const struct holder *most = nullptr;
    for (size_t i = 0; i < holders->count; i++) {
        const struct holder *holder = &holders->list[i];
        if (holder != except && holder->amounts[measure] > (most ? most->amounts[measure] : 0))
            most = holder;
    }
    return most;
}

static struct hotspot as_hotspot(const struct profile *profile, const struct holder *holder)
{
    const struct profile_site *call = &profile->sites[holder->call];
    const struct profile_site *own =
        holder->own_call == PROFILE_NONE ? call : &profile->sites[holder->own_call];
    return (struct hotspot){.name = profile->functions[call->function].name,
                            .caller = own == call ? nullptr : profile->functions[own->function].name,
                            .file = own->file,
                            .line = own->line};
}

const char *holder_label(struct pool *pool, const struct profile *profile, const struct holder *holder,
                         size_t width)
{
    struct hotspot spot = as_hotspot(profile, holder);
    return hotspot_label(pool, &spot, width);
}

const char *say_holder(const struct summary *summary, const struct holder *holder, struct finding *finding)
{
    struct hotspot spot = as_hotspot(summary->scope->profile, holder);
    return say_spot(summary->pool, &spot, finding);
}
