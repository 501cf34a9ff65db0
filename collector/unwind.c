/* Runs in the signal handler. */
#include "collector/unwind.h"

#include "collector/sites.h"
#include "common/raw_format.h"

#define ADDRESS_MASK ((UINT64_C(1) << ARCH_ADDRESS_BITS) - 1)
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

extern void *__libc_stack_end __attribute__((visibility("default")));

struct frame {
    uintptr_t address; /* inside the running instruction or the call */
    uintptr_t sp, fp, base;
    const mcontext_t *registers; /* all of them, known in an interrupted frame only */
};

/* Memory that is known to be readable: `size` counts the addresses at which a word can start. */
struct window {
    uintptr_t low, size;
};

static inline struct window window_on(struct stack_bounds stack, uintptr_t sp)
{
    if (sp < stack.low || sp >= stack.high)
        return (struct window){};
    uintptr_t low = MAX(sp - ARCH_RED_ZONE, sp & -SYS_PAGE);
    return (struct window){low, stack.high - low};
}

/* For coroutines' stacks, alternate stacks and wild pointers. */
__attribute__((noinline)) static bool is_readable(uintptr_t address)
{
    char byte;
    return sys_peek(&byte, address, 1);
}

/* 0 when the word cannot be read. */
static inline uintptr_t read_word(struct window *window, uintptr_t address)
{
    if (!LIKELY(address - window->low < window->size)) {
        if (address % 8 || !is_readable(address))
            return 0;
        if (window->size <= SYS_PAGE)
            *window = (struct window){address & -SYS_PAGE, SYS_PAGE - 7};
    }
    uintptr_t word;
    memcpy(&word, (void *)address, sizeof word);
    return word;
}

static inline struct frame interrupted_frame(const mcontext_t *registers)
{
    return (struct frame){arch_register(registers, ARCH_PC), arch_register(registers, ARCH_SP),
                          arch_register(registers, ARCH_FP), arch_register(registers, ARCH_BASE), registers};
}

static inline uintptr_t register_of(const struct frame *frame, unsigned number)
{
    if (LIKELY(number == ARCH_SP))
        return frame->sp;
    if (number == ARCH_FP)
        return frame->fp;
    if (number == ARCH_BASE)
        return frame->base;
    return frame->registers ? arch_register(frame->registers, number) : 0;
}

static inline uintptr_t restore(struct window *window, enum rule_place place, int32_t offset, uintptr_t value,
                                uintptr_t cfa, uintptr_t fp)
{
    if (place == PLACE_SAME)
        return value;
    return place == PLACE_LOST ? 0 : read_word(window, (place == PLACE_FROM_CFA ? cfa : fp) + offset);
}

static inline bool step(struct frame *frame, const struct rule *rule, struct window *window)
{
    uintptr_t cfa = register_of(frame, rule->cfa_register) + rule->cfa_offset;
    if (rule->cfa_is_loaded)
        cfa = read_word(window, cfa) + rule->loaded_cfa_offset;
    uintptr_t return_address = LIKELY(rule->return_register == RULE_ON_STACK)
                                   ? read_word(window, cfa + rule->return_offset)
                                   : register_of(frame, rule->return_register);
    /* The upper bits can hold a signature. */
    return_address &= ADDRESS_MASK;
    if (return_address < SYS_PAGE || cfa < SYS_PAGE)
        return false;
    frame->base = restore(window, rule->base_place, rule->base_offset, frame->base, cfa, frame->fp);
    frame->fp = restore(window, rule->fp_place, rule->fp_offset, frame->fp, cfa, frame->fp);
    frame->address = return_address - 1;
    frame->sp = cfa;
    frame->registers = nullptr;
    return true;
}

/* Returns false when the frame cannot be named, and so the path ends before it. */
static inline bool add_frame(struct call_path *path, size_t *depth, const struct site *site,
                             const struct frame *frame)
{
    if (!LIKELY(site->tag && site_module(site) != SITE_NO_MODULE)) {
        /* As a caller, an address in no module is more likely a wrong table's work than generated code. */
        if (site->tag && frame->registers)
            path->frames[(*depth)++] = RAW_PATH_KEY(RAW_OWNER_ANONYMOUS, 0);
        return false;
    }
    const struct module *module = &modules[site_module(site)];
    if (module->is_ours)
        return true;
    if (module->activity == ACTIVITY_MPI || (module->activity == ACTIVITY_OPENMP && *depth == 0))
        path->activity = module->activity;
    if (module->record)
        path->frames[(*depth)++] =
            RAW_PATH_KEY(module->record / RAW_RECORD_ALIGNMENT, frame->address - module->bias);
    return module->record;
}

/* `checked` spares a run of frames in one module all but the first check. */
static inline bool is_current(const struct site *site, uintptr_t address, unsigned *checked)
{
    unsigned index = site_module(site);
    if (LIKELY(index == *checked))
        return true;
    *checked = index;
    return !modules[index].may_go || modules_holds(&modules[index], address);
}

/* The loader's entry point, which runs the libraries' constructors, has no unwind table. */
static inline bool is_first_frame(const struct frame *frame)
{
    return frame->sp - ((uintptr_t)__libc_stack_end - 16) <= 32;
}

/* Where a frame's registers were loaded from; 0 while they are as the unwinder found them. */
struct sources {
    uintptr_t fp, base;
};

static void depend_on(struct trail *trail, struct window *window, uintptr_t place)
{
    trail->is_whole = trail->is_whole && place > SYS_PAGE && place >= trail->anchor &&
                      trail->length < ARRAY_SIZE(trail->words) &&
                      (read_word(window, place) || is_readable(place));
    if (trail->is_whole)
        trail->words[trail->length++] =
            (struct trail_word){(const uintptr_t *)place, read_word(window, place)};
}

static uintptr_t source_after(enum rule_place place, int32_t offset, uintptr_t source, uintptr_t cfa,
                              uintptr_t fp)
{
    return place == PLACE_SAME   ? source
           : place == PLACE_LOST ? 0
                                 : (place == PLACE_FROM_CFA ? cfa : fp) + offset;
}

/* Notes what the step from this frame reads. A saved register counts only once a rule uses it, as most hold
 * data. */
static void extend_trail(struct trail *trail, struct sources *sources, const struct frame *frame,
                         const struct rule *rule, struct window *window)
{
    uintptr_t cfa = register_of(frame, rule->cfa_register) + rule->cfa_offset;
    if (frame->sp > trail->anchor) {
        if (rule->cfa_register == ARCH_FP || rule->fp_place == PLACE_FROM_FP ||
            rule->base_place == PLACE_FROM_FP)
            depend_on(trail, window, sources->fp);
        if (rule->cfa_register == ARCH_BASE)
            depend_on(trail, window, sources->base);
        if (rule->cfa_is_loaded)
            depend_on(trail, window, cfa);
    }
    if (rule->cfa_is_loaded)
        cfa = read_word(window, cfa) + rule->loaded_cfa_offset;
    if (cfa + rule->return_offset > trail->anchor || frame->sp > trail->anchor)
        depend_on(trail, window, rule->return_register == RULE_ON_STACK ? cfa + rule->return_offset : 0);
    sources->base = source_after(rule->base_place, rule->base_offset, sources->base, cfa, frame->fp);
    sources->fp = source_after(rule->fp_place, rule->fp_offset, sources->fp, cfa, frame->fp);
}

/* The outermost run of the OpenMP runtime's frames, as depths in the path. */
struct run {
    size_t start, end;
};

static inline void extend_run(struct run *run, const struct site *site, size_t depth)
{
    if (modules[site_module(site)].activity == ACTIVITY_OPENMP)
        *run = (struct run){run->end == depth - 1 ? run->start : depth - 1, depth};
}

/* The innermost frame always stays. */
static inline size_t depth_below(struct run run)
{
    return MAX(run.start, 1);
}

/* Inlined, so that a sample pays nothing for trails. */
__attribute__((always_inline)) static inline void
walk(const mcontext_t *interrupted, struct stack_bounds stack, const struct path_origin *origin,
     struct call_path *path, size_t depth, struct trail *trail)
{
    path->origin = nullptr;
    path->activity = ACTIVITY_COMPUTE;
    path->lookups = 0;
    path->is_doubtful = false;
    struct sources sources = {};
    mcontext_t signalled;
    struct frame frame = interrupted_frame(interrupted);
    struct window window = window_on(stack, frame.sp);
    uintptr_t join = origin ? origin->frame : 0;
    struct run runtime = {};
    unsigned checked = SITE_NO_MODULE;
    bool at_root = false;

    for (size_t steps = depth; steps < PATH_DEPTH_MAX && frame.address - 1 < ADDRESS_MASK; steps++) {
        struct site site;
        if (!LIKELY(sites_find(frame.address, &site) && is_current(&site, frame.address, &checked))) {
            checked = SITE_NO_MODULE;
            site = sites_learn(frame.address, frame.registers);
            path->lookups++;
            path->is_doubtful = !site.tag || !LOAD(&libunwind.space);
        }
        if (site.rule.kind == RULE_SIGNALLED) {
            if (trail)
                trail->is_whole = false;
            uintptr_t context = frame.sp + ARCH_CONTEXT_IN_FRAME + offsetof(ucontext_t, uc_mcontext);
            if (!sys_peek(&signalled, context, ARCH_CONTEXT_SIZE))
                break;
            frame = interrupted_frame(&signalled);
            window = window_on(stack, frame.sp);
            continue;
        }
        if (!add_frame(path, &depth, &site, &frame))
            break;
        if (origin)
            extend_run(&runtime, &site, depth);
        if (!LIKELY(site.rule.kind == RULE_CALLED)) {
            at_root = depth && (site.rule.kind == RULE_ROOT || is_first_frame(&frame));
            break;
        }
        if (trail)
            extend_trail(trail, &sources, &frame, &site.rule, &window);
        uintptr_t bottom = frame.sp;
        if (!step(&frame, &site.rule, &window))
            break;
        if (origin && join - bottom < frame.sp - bottom && modules[site_module(&site)].is_ours) {
            path->origin = origin->context;
            depth = depth && runtime.end == depth ? depth_below(runtime) : depth;
            /* Our own work between the runtime and the program goes to the runtime's frame. */
            path->activity = depth ? path->activity : ACTIVITY_OPENMP;
            at_root = true;
            break;
        }
    }
    if (origin && !join && !trail && at_root && runtime.end && LOAD(origin->lease) == origin->term) {
        path->origin = origin->context;
        depth = depth_below(runtime);
    }
    if (!at_root)
        path->frames[depth++] = RAW_PATH_KEY(RAW_OWNER_TRUNCATED, 0);
    path->depth = depth;
}

void unwind(const mcontext_t *interrupted, struct stack_bounds stack, const struct path_origin *origin,
            struct call_path *path)
{
    walk(interrupted, stack, origin, path, 0, nullptr);
}

void unwind_mark_overhead(const mcontext_t *interrupted, struct call_path *path)
{
    uintptr_t address = arch_register(interrupted, ARCH_PC);
    struct site site;
    if (sys_is_masking || address - 1 >= ADDRESS_MASK || !sites_find(address, &site) ||
        !modules[site_module(&site)].is_ours || path->depth >= ARRAY_SIZE(path->frames))
        return;
    for (size_t i = path->depth++; i > 0; i--)
        path->frames[i] = path->frames[i - 1];
    path->frames[0] = RAW_PATH_KEY(RAW_OWNER_OVERHEAD, 0);
    if (path->activity != ACTIVITY_MPI)
        path->activity = ACTIVITY_COMPUTE;
}

void unwind_call(const mcontext_t *registers, struct stack_bounds stack, const struct path_origin *origin,
                 const void *callee, struct call_path *path, struct trail *trail)
{
    size_t depth = 0;
    if (callee) {
        struct frame frame = {.address = (uintptr_t)callee};
        struct site site;
        unsigned checked = SITE_NO_MODULE;
        if (!sites_find(frame.address, &site) || !is_current(&site, frame.address, &checked))
            site = sites_learn(frame.address, true);
        add_frame(path, &depth, &site, &frame);
    }
    trail->is_whole = true;
    trail->length = 0;
    walk(registers, stack, origin, path, depth, trail);

    /* A path that breaks off on a coroutine's stack may have read past its end, and that memory can go. */
    bool is_truncated = path->depth && path->frames[path->depth - 1] == RAW_PATH_KEY(RAW_OWNER_TRUNCATED, 0);
    while (is_truncated && trail->length) {
        const struct trail_word *last = &trail->words[trail->length - 1];
        struct site site;
        if (((uintptr_t)last->place >= stack.low && (uintptr_t)last->place < stack.high) ||
            (last->value > SYS_PAGE && sites_find((last->value & ADDRESS_MASK) - 1, &site)))
            break;
        trail->length--;
    }
    /* A module may have been busy, or the unwinder not loaded yet. */
    trail->is_whole = trail->is_whole && !(is_truncated && path->is_doubtful);
}
