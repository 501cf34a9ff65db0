/* Runs in the signal handler.
 *
 * libunwind steps once over a made-up frame whose registers are symbols, and whose memory answers each
 * load with a further symbol. What comes out as the caller's registers is then a formula that holds for
 * every frame at that address. libunwind sees no real stack, and finds tables only through us. */
#include "collector/rule.h"

#include "collector/sys.h"

struct libunwind libunwind;

/* A symbol is a number too high to be an address, with room on both sides for an offset. */
#define SYMBOL(id) ((unw_word_t)(0x40 + (id)) << 56 | (unw_word_t)1 << 40)
#define SYMBOL_ID(value) ((int)((value) >> 56) - 0x40)
#define FIRST_LOAD 64

struct probe {
    const struct module *module;
    uintptr_t address;
    bool may_vanish, has_table;
    int load_count;
    unw_word_t loads[16]; /* the address behind each symbol from FIRST_LOAD on */
};

static int access_register(unw_addr_space_t, unw_regnum_t number, unw_word_t *value, int write,
                           void *argument)
{
    const struct probe *probe = argument;
    if (write || number >= FIRST_LOAD)
        return -UNW_EBADREG;
    *value = number == ARCH_PC ? probe->address : SYMBOL(number);
    return 0;
}

static bool read_module(const struct probe *probe, uintptr_t address, unw_word_t *value)
{
    if (address < probe->module->start || address + sizeof *value > roundup(probe->module->end, SYS_PAGE))
        return false;
    if (probe->may_vanish)
        return sys_peek(value, address, sizeof *value);
    memcpy(value, (void *)address, sizeof *value);
    return true;
}

static int access_memory(unw_addr_space_t, unw_word_t address, unw_word_t *value, int write, void *argument)
{
    struct probe *probe = argument;
    if (write)
        return -UNW_EINVAL;
    if (SYMBOL_ID(address) < 0)
        return read_module(probe, address, value) ? 0 : -UNW_EINVAL;
    if (probe->load_count == ARRAY_SIZE(probe->loads))
        return -UNW_EINVAL;
    probe->loads[probe->load_count] = address;
    *value = SYMBOL(FIRST_LOAD + probe->load_count++);
    return 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int with_rules, void *argument)
{
    /* Version 1, a 4-byte pointer, a 4-byte count, and a table of 4-byte pairs: all that linkers write. */
    static const uint32_t usual_encoding = 0x3b031b01;
    struct probe *probe = argument;
    const struct module *module = probe->module;
    unw_word_t encoding, count;
    if (!read_module(probe, module->unwind_index, &encoding) || (uint32_t)encoding != usual_encoding ||
        !read_module(probe, module->unwind_index + 8, &count))
        return -UNW_ESTOPUNWIND;
    unw_dyn_info_t table = {.start_ip = module->start,
                            .end_ip = module->end,
                            .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                            .u.rti = {.segbase = module->unwind_index,
                                      .table_data = module->unwind_index + 12,
                                      .table_len = (uint32_t)count}};
    probe->has_table = libunwind.search_table(space, address, &table, procedure, with_rules, probe) == 0;
    /* Any other failure would set libunwind guessing. */
    return probe->has_table ? 0 : -UNW_ESTOPUNWIND;
}

static void release_procedure(unw_addr_space_t, unw_proc_info_t *, void *)
{
}

static int find_registered_code(unw_addr_space_t, unw_word_t *list, void *)
{
    *list = 0;
    return -UNW_ENOINFO;
}

const unw_accessors_t rule_accessors = {.find_proc_info = find_procedure,
                                        .put_unwind_info = release_procedure,
                                        .get_dyn_info_list_addr = find_registered_code,
                                        .access_mem = access_memory,
                                        .access_reg = access_register};

static bool offset_from(unw_word_t base, unw_word_t value, int32_t *offset)
{
    *offset = (int32_t)(value - base);
    return base + *offset == value;
}

/* The address that a value was loaded from, or 0. */
static unw_word_t origin(const struct probe *probe, unw_word_t value)
{
    int load = SYMBOL_ID(value) - FIRST_LOAD;
    return load >= 0 && load < probe->load_count ? probe->loads[load] : 0;
}

static bool decode_cfa(const struct probe *probe, unw_word_t cfa, struct rule *rule)
{
    if (origin(probe, cfa)) {
        unw_word_t loaded = SYMBOL(SYMBOL_ID(cfa));
        rule->cfa_is_loaded = true;
        rule->loaded_cfa_offset = (int8_t)(cfa - loaded);
        if (loaded + rule->loaded_cfa_offset != cfa)
            return false;
        cfa = origin(probe, cfa);
    }
    rule->cfa_register = (uint8_t)SYMBOL_ID(cfa);
    return rule->cfa_register < ARCH_PC && offset_from(SYMBOL(rule->cfa_register), cfa, &rule->cfa_offset);
}

static bool decode_return(const struct probe *probe, unw_word_t cfa, unw_word_t value, struct rule *rule)
{
    if (origin(probe, value)) {
        rule->return_register = RULE_ON_STACK;
        return offset_from(cfa, origin(probe, value), &rule->return_offset);
    }
    rule->return_register = (uint8_t)SYMBOL_ID(value);
    return rule->return_register < ARCH_PC;
}

static enum rule_place locate(const struct probe *probe, unw_cursor_t *cursor, int number, unw_word_t cfa,
                              int32_t *offset)
{
    unw_word_t value;
    if (libunwind.get_reg(cursor, number, &value) != 0)
        return PLACE_LOST;
    if (value == SYMBOL(number))
        return PLACE_SAME;
    if (offset_from(cfa, origin(probe, value), offset))
        return PLACE_FROM_CFA;
    return offset_from(SYMBOL(ARCH_FP), origin(probe, value), offset) ? PLACE_FROM_FP : PLACE_LOST;
}

static enum rule_kind step_symbolically(struct probe *probe, struct rule *rule)
{
    unw_cursor_t cursor;
    if (libunwind.init_remote(&cursor, libunwind.space, probe) != 0)
        return RULE_UNKNOWN;
    int stepped = libunwind.step(&cursor);
    if (stepped < 0 || !probe->has_table)
        return RULE_UNKNOWN;
    if (stepped == 0)
        return RULE_ROOT;

    unw_word_t cfa, return_address;
    if (libunwind.get_reg(&cursor, UNW_REG_SP, &cfa) != 0 ||
        libunwind.get_reg(&cursor, UNW_REG_IP, &return_address) != 0 || !decode_cfa(probe, cfa, rule) ||
        !decode_return(probe, cfa, return_address, rule))
        return RULE_UNKNOWN;
    rule->fp_place = locate(probe, &cursor, ARCH_FP, cfa, &rule->fp_offset);
    rule->base_place = locate(probe, &cursor, ARCH_BASE, cfa, &rule->base_offset);
    return RULE_CALLED;
}

/* The kinds of code that often have no usable table. */
static struct rule recognise(uintptr_t address)
{
    uint8_t code[ARCH_CODE_SIZE];
    if (!sys_peek(code, address, sizeof code))
        return (struct rule){.kind = RULE_UNKNOWN};
    /* A caller's address is its return address less one. */
    if (memcmp(code, arch_sigreturn_code, sizeof arch_sigreturn_code) == 0 ||
        memcmp(code + 1, arch_sigreturn_code, sizeof arch_sigreturn_code) == 0)
        return (struct rule){.kind = RULE_SIGNALLED};
    enum arch_frame frame = arch_frame_at(code);
    if (frame == FRAME_UNKNOWN)
        return (struct rule){.kind = RULE_UNKNOWN};
    int32_t returned = ARCH_STUB_RETURN < 0 ? 8 : 0, saved = frame == FRAME_POINTER_ONLY ? 8 : 0;
    return (struct rule){.kind = RULE_CALLED,
                         .cfa_register = ARCH_SP,
                         .cfa_offset = returned + saved,
                         .return_register = (uint8_t)ARCH_STUB_RETURN,
                         .return_offset = -returned,
                         .fp_place = saved ? PLACE_FROM_CFA : PLACE_SAME,
                         .fp_offset = -returned - saved};
}

struct rule rule_derive(const struct module *module, uintptr_t address, bool may_vanish)
{
    struct probe probe = {.module = module, .address = address, .may_vanish = may_vanish};
    struct rule rule = {};
    rule.kind = module && LOAD(&libunwind.space) ? step_symbolically(&probe, &rule) : RULE_UNKNOWN;
    if (rule.kind != RULE_UNKNOWN)
        return rule;
    rule = recognise(address);
    if (!module && rule.kind == RULE_CALLED)
        rule.kind = RULE_UNKNOWN;
    return rule;
}
