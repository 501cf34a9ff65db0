#include "events/catalogue.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/event_list.h"
#include "common/util.h"

#define HARDWARE(name) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name
#define SOFTWARE(name) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name
#define CACHE_CODE(cache, operation, result)                                                                 \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |              \
                            PERF_COUNT_HW_CACHE_RESULT_##result << 16
#define ACCESSES(name, singular, plural, cache, operation, what)                                             \
    {name "-" plural, nullptr, CACHE_CODE(cache, operation, ACCESS), what ": " plural},                      \
        {name "-" singular "-misses", nullptr, CACHE_CODE(cache, operation, MISS),                           \
         what ": " plural " that miss"}
#define LOADS(name, cache, what) ACCESSES(name, "load", "loads", cache, READ, what)
#define CACHE(name, cache, what)                                                                             \
    LOADS(name, cache, what), ACCESSES(name, "store", "stores", cache, WRITE, what),                         \
        ACCESSES(name, "prefetch", "prefetches", cache, PREFETCH, what)

static const struct {
    const char *name, *alias;
    uint32_t type;
    uint64_t config;
    const char *description;
} generic[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Processor cycles"},
    {"instructions", nullptr, HARDWARE(INSTRUCTIONS), "Instructions completed"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Branches"},
    {"branch-misses", nullptr, HARDWARE(BRANCH_MISSES), "Mispredicted branches"},
    {"cache-references", nullptr, HARDWARE(CACHE_REFERENCES), "Accesses to an outer cache"},
    {"cache-misses", nullptr, HARDWARE(CACHE_MISSES), "Misses of an outer cache"},
    {"ref-cycles", nullptr, HARDWARE(REF_CPU_CYCLES), "Cycles at the nominal frequency"},
    {"bus-cycles", nullptr, HARDWARE(BUS_CYCLES), "Bus cycles"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles with no instruction issued"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles with no instruction completed"},
    CACHE("L1-dcache", L1D, "Level 1 data cache"),
    LOADS("L1-icache", L1I, "Level 1 instruction cache"),
    CACHE("LLC", LL, "Last-level cache"),
    CACHE("dTLB", DTLB, "Data TLB"),
    LOADS("iTLB", ITLB, "Instruction TLB"),
    LOADS("branch", BPU, "Branch predictor"),
    CACHE("node", NODE, "Local memory"),
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults"},
    {"minor-faults", nullptr, SOFTWARE(PAGE_FAULTS_MIN), "Page faults that read no disk"},
    {"major-faults", nullptr, SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that read a disk"},
    {"task-clock", nullptr, SOFTWARE(TASK_CLOCK), "Nanoseconds that the thread ran"},
    {"cpu-clock", nullptr, SOFTWARE(CPU_CLOCK), "The same, by the CPU's clock"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Context switches"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Moves to another CPU"},
    {"alignment-faults", nullptr, SOFTWARE(ALIGNMENT_FAULTS), "Unaligned accesses that the kernel mended"},
    {"emulation-faults", nullptr, SOFTWARE(EMULATION_FAULTS), "Instructions that the kernel emulated"},
    {"rusage::minor-faults", nullptr, EVENT_TYPE_RUSAGE, RUSAGE_MINOR_FAULTS,
     "Page faults that read no disk, in system calls too"},
    {"rusage::major-faults", nullptr, EVENT_TYPE_RUSAGE, RUSAGE_MAJOR_FAULTS,
     "Page faults that read a disk, in system calls too"},
    {"rusage::waits", nullptr, EVENT_TYPE_RUSAGE, RUSAGE_WAITS, "Voluntary context switches"},
    {"rusage::preemptions", nullptr, EVENT_TYPE_RUSAGE, RUSAGE_PREEMPTIONS, "Involuntary context switches"},
};

void catalogue_list(event_visitor *visit, void *context)
{
    for (size_t i = 0; i < ARRAY_SIZE(generic); i++)
        visit(context, generic[i].name, generic[i].description);
}

static bool find_generic(const char *name, struct event_code *code)
{
    for (size_t i = 0; i < ARRAY_SIZE(generic); i++)
        if (strcasecmp(name, generic[i].name) == 0 ||
            (generic[i].alias && strcasecmp(name, generic[i].alias) == 0)) {
            code->type = generic[i].type;
            code->config = generic[i].config;
            return true;
        }
    return false;
}

/* rHEX */
static bool find_raw(const char *name, struct event_code *code)
{
    size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;
    if (!digits || digits > 16 || name[1 + digits])
        return false;
    code->type = PERF_TYPE_RAW;
    code->config = strtoull(name + 1, nullptr, 16);
    return true;
}

/* mem:ADDRESS[/LENGTH][:ACCESS], with perf's defaults */
static bool find_breakpoint(const char *name, struct event_code *code)
{
    if (strncmp(name, "mem:", 4) != 0 || !isdigit((unsigned char)name[4]))
        return false;
    char *rest;
    code->type = PERF_TYPE_BREAKPOINT;
    code->config1 = strtoull(name + 4, &rest, 0);
    code->config2 = *rest == '/' ? strtoull(rest + 1, &rest, 10) : 0;
    const char *access = *rest == ':' ? rest + 1 : *rest ? "" : "rw";
    code->bp_type = (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) |
                    (strchr(access, 'w') ? HW_BREAKPOINT_W : 0) | (strchr(access, 'x') ? HW_BREAKPOINT_X : 0);
#ifdef __x86_64__
    if (!code->config2 && code->bp_type == HW_BREAKPOINT_X)
        code->config2 = sizeof(long);
#endif
    code->config2 = code->config2 ?: HW_BREAKPOINT_LEN_4;
    return code->bp_type && !access[strspn(access, "rwx")];
}

bool catalogue_find(const char *name, struct event_code *code)
{
    char bare[EVENT_NAME_SIZE];
    snprintf(bare, sizeof bare, "%s", name);
    struct event_code found = {};
    char *modifiers = strrchr(bare, ':');
    if (modifiers && modifiers[1] && !modifiers[1 + strspn(modifiers + 1, "uk")]) {
        *modifiers++ = '\0';
        found.flags =
            (strchr(modifiers, 'k') ? EVENT_IN_KERNEL : 0) | (strchr(modifiers, 'u') ? 0 : EVENT_NOT_IN_USER);
    }
    if (!find_generic(bare, &found) && !find_raw(bare, &found) && !find_breakpoint(bare, &found))
        return false;
    if (found.type == EVENT_TYPE_RUSAGE && strcmp(bare, name) != 0)
        return false;
    *code = found;
    return true;
}
