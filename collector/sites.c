/* Runs in the signal handler. */
#include "collector/sites.h"

#include "collector/calls.h"
#include "collector/gate.h"

#define TAG_BEING_WRITTEN (UINT64_MAX << ARCH_ADDRESS_BITS)

struct site site_cache[1 << SITE_SET_BITS][SITE_WAYS] __attribute__((aligned(128)));
static_assert(sizeof(struct site) == 32, "a set is two cache lines");

static int unloads_under_way;

static struct site *choose_way(struct site *set)
{
    static unsigned turn;
    for (int way = 0; way < SITE_WAYS; way++)
        if (!LOAD(&set[way].tag))
            return &set[way];
    unsigned first = ADD(&turn, 1);
    for (unsigned way = first; way != first + SITE_WAYS; way++)
        if (set[way % SITE_WAYS].rule.was_running)
            return &set[way % SITE_WAYS];
    return &set[first % SITE_WAYS];
}

static void remember(uintptr_t address, const struct site *site)
{
    struct site *way = choose_way(site_set(address));
    if (EXCHANGE(&way->tag, TAG_BEING_WRITTEN) == TAG_BEING_WRITTEN)
        return;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    way->rule = site->rule;
    STORE(&way->tag, site->tag);
}

static void forget_module(const struct module *module)
{
    calls_forget_paths();
    for (size_t set = 0; set < ARRAY_SIZE(site_cache); set++)
        for (struct site *site = site_cache[set]; site < site_cache[set] + SITE_WAYS; site++)
            if (site->tag && site_module(site) == module - modules)
                STORE(&site->tag, 0);
}

/* The caller holds the gate. Fails when the address's module has yet to be discovered. */
static bool derive(uintptr_t address, bool is_running, struct site *site)
{
    const struct module *module;
    enum module_search search = modules_find(address, &module);
    if (search == MODULE_UNKNOWN)
        return false;
    site->rule = rule_derive(search == MODULE_FOUND ? module : nullptr, address, LOAD(&unloads_under_way));
    site->rule.was_running = is_running;
    /* Generated code is not remembered, as a module may take its place unannounced. */
    if (search == MODULE_FOUND) {
        site->tag = (uint64_t)(module - modules) << ARCH_ADDRESS_BITS | address;
        if (LOAD(&libunwind.space))
            remember(address, site);
    }
    return true;
}

struct site sites_learn(uintptr_t address, bool is_running)
{
    struct site site = {.rule.kind = RULE_UNKNOWN};
    if (!gate_enter(GATE_SHARED, GATE_IN_HANDLER))
        return site;
    site.tag = (uint64_t)SITE_NO_MODULE << ARCH_ADDRESS_BITS | address;
    bool derived = derive(address, is_running, &site);
    gate_leave(GATE_SHARED);

    if (!derived && gate_enter(GATE_EXCLUSIVE, GATE_IN_HANDLER)) {
        modules_drop_unloaded(forget_module);
        modules_discover(address);
        derived = derive(address, is_running, &site);
        gate_leave(GATE_EXCLUSIVE);
    }
    if (!derived)
        site.tag = 0;
    return site;
}

void sites_before_unload(void)
{
    ADD(&unloads_under_way, 1);
    /* Lookups that began before now read modules directly: wait them out. */
    if (gate_enter(GATE_EXCLUSIVE, GATE_IN_PROGRAM))
        gate_leave(GATE_EXCLUSIVE);
}

void sites_after_unload(void)
{
    calls_forget_paths();
    ADD(&unloads_under_way, -1);
}
