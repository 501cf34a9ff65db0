/* Folded stacks, as flame graph tools read them: "main;solve;dot 1500000", a line for each distinct stack. */
#include <inttypes.h>
#include <string.h>

#include "report/export/export.h"
#include "report/keys.h"

struct stack {
    uint32_t parent;
    const char *frame;
    double amount;
};

/* The format has no escapes, so what would split a frame or a line is replaced. */
static const char *frame_name(struct pool *pool, const char *name)
{
    char *clean = text_clean(pool, *name ? name : "?");
    for (char *next = clean; (next = strchr(next, ';'));)
        *next = ':';
    return clean;
}

/* Contexts that differ only in their call sites are one stack. Returns how many there are. */
static size_t fold(struct scope *scope, struct stack *stacks)
{
    const struct profile *profile = scope->profile;
    const char **frames = POOL_NEW(scope->pool, const char *, profile->function_count);
    uint32_t *stack_of = POOL_NEW(scope->pool, uint32_t, profile->context_count);
    struct keys keys = {.pool = scope->pool};
    for (size_t i = 0; i < profile->context_count; i++) {
        const struct profile_context *context = &profile->contexts[i];
        if (scope->inclusive[i] == 0)
            continue;
        if (!frames[context->function])
            frames[context->function] = frame_name(scope->pool, profile->functions[context->function].name);
        uint32_t parent = context->parent == PROFILE_NONE ? PROFILE_NONE : stack_of[context->parent];
        stack_of[i] = keys_number(&keys, (struct key){frames[context->function], {parent}});
        struct stack *stack = &stacks[stack_of[i]];
        *stack = (struct stack){parent, frames[context->function], stack->amount + scope->exclusive[i]};
    }
    return keys.count;
}

static int write_folded(struct scope *scope, FILE *out)
{
    struct stack *stacks = POOL_NEW(scope->pool, struct stack, scope->profile->context_count);
    size_t count = fold(scope, stacks);
    const char **frames = POOL_NEW(scope->pool, const char *, count);
    struct export_unit unit = export_unit_of(scope);
    for (uint32_t i = 0; i < count; i++) {
        if (stacks[i].amount == 0)
            continue;
        size_t depth = 0;
        for (uint32_t at = i; at != PROFILE_NONE; at = stacks[at].parent)
            frames[depth++] = stacks[at].frame;
        while (depth--) {
            fputs_unlocked(frames[depth], out);
            putc_unlocked(depth ? ';' : ' ', out);
        }
        fprintf(out, "%" PRIu64 "\n", export_amount(unit, stacks[i].amount));
    }
    return 0;
}

const struct exporter folded_exporter = {"folded", false, write_folded};
