/* The program spends its time allocating and freeing the same memory again and again. */
#include <fnmatch.h>
#include <math.h>

#include "report/analyses/memory/holders.h"
#include "report/analyses/memory/memory.h"

#define LEAST_SHARE 0.15
/* Allocated over the peak. With less, the time went into building what the program keeps. */
#define LEAST_TURNOVER 10

/* Extended globs. */
#define ALLOCATOR_MODULES "lib*malloc[._]*"
#define C_FUNCTIONS "*(_)?(GI___)?(libc_|int_|posix_|aligned_)@(?([mc]|re)alloc|?(c)free|memalign)"
#define OPERATORS "operator @(new|delete)*"

static bool matches(const char *glob, const char *name)
{
    return fnmatch(glob, name, FNM_EXTMATCH) == 0;
}

static bool *find_allocator_functions(struct pool *pool, const struct profile *profile)
{
    bool *is_system = POOL_NEW(pool, bool, profile->module_count);
    bool *is_allocator = POOL_NEW(pool, bool, profile->module_count);
    for (uint32_t i = 0; i < profile->module_count; i++) {
        is_system[i] = is_system_module(profile, i);
        is_allocator[i] = matches(ALLOCATOR_MODULES, profile->modules[i].name);
    }
    bool *flags = POOL_NEW(pool, bool, profile->function_count);
    for (size_t i = 0; i < profile->function_count; i++) {
        const struct profile_function *function = &profile->functions[i];
        flags[i] = function->module != PROFILE_NONE &&
                   (is_allocator[function->module] ||
                    matches(is_system[function->module] ? C_FUNCTIONS : OPERATORS, function->name));
    }
    return flags;
}

/* What MPI and I/O allocate is left to their own findings. */
static double allocator_time(const struct summary *summary)
{
    const struct profile *profile = summary->scope->profile;
    const bool *is_allocator = find_allocator_functions(summary->pool, profile);
    bool *is_inside = POOL_NEW(summary->pool, bool, profile->context_count);
    double seconds = 0;
    for (size_t i = 0; i < profile->context_count; i++) {
        const struct profile_context *context = &profile->contexts[i];
        is_inside[i] = is_allocator[context->function] ||
                       (context->parent != PROFILE_NONE && is_inside[context->parent]);
        if (is_inside[i] && summary->hotspots->work[i].kind == WORK_COMPUTE)
            seconds += summary->scope->exclusive[i];
    }
    return seconds;
}

static const char *say_allocating(const struct summary *summary, const struct holder *holder,
                                  struct finding *finding)
{
    double blocks = fmax(holder->amounts[ALLOCATIONS], 1);
    double unit = fmax(pow(10, floor(log10(blocks)) - 1), 1); /* of two digits, as the count is an estimate */
    return pool_printf(summary->pool, "%s allocates about %s block%s of %s",
                       say_holder(summary, holder, finding), say_count(round(blocks / unit) * unit).text,
                       plural(blocks), say_bytes(holder->amounts[ALLOCATED] / blocks).text);
}

int find_allocation_churn(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    double seconds = allocator_time(summary), share = seconds / summary->scope->total;
    if (!(share >= LEAST_SHARE))
        return 0;
    const struct holders *holders = holders_of(summary->scope, summary->hotspots->work);
    if (!holders)
        return -1;
    const struct holder *oftenest = holder_with_most(holders, ALLOCATIONS, nullptr);
    const struct holder *largest = holder_with_most(holders, ALLOCATED, nullptr);
    if (!oftenest || !largest || holders->totals[ALLOCATED] < LEAST_TURNOVER * holders->totals[AT_PEAK])
        return 0;

    const char *who = say_allocating(summary, oftenest, finding);
    if (largest->amounts[ALLOCATED] > 2 * oftenest->amounts[ALLOCATED])
        who = pool_printf(pool, "%s, and %s", who, say_allocating(summary, largest, finding));
    finding->stake = as_elapsed(summary, seconds);
    finding->title =
        pool_printf(pool, "Allocating and freeing take %s of the CPU time.", say_share(share).text);
    finding->evidence = pool_printf(pool, "%s is allocated for a heap of %s at most: %s.",
                                    say_bytes(holders->totals[ALLOCATED]).text,
                                    say_bytes(holders->totals[AT_PEAK]).text, who);
    finding->advice =
        "Allocate outside the loop and use the memory again; --view memory lists who allocates.";
    return 1;
}
