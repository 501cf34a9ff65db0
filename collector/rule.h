/* How to get from the code at one address to its caller, as libunwind reads it from the unwind tables.
 * The CFA, a frame's canonical address, is the caller's stack pointer. */
#pragma once

#include <libunwind.h>

#include "collector/modules.h"

enum rule_kind {
    RULE_CALLED,    /* the fields below lead to the caller */
    RULE_SIGNALLED, /* a signal handler returns here, and the stack holds what it interrupted */
    RULE_ROOT,
    RULE_UNKNOWN,
};

/* Where the caller's value of a register is. */
enum rule_place { PLACE_SAME, PLACE_FROM_CFA, PLACE_FROM_FP, PLACE_LOST };

#define RULE_ON_STACK UINT8_MAX

struct rule {
    int32_t cfa_offset; /* from cfa_register */
    int32_t return_offset, fp_offset, base_offset;
    int8_t loaded_cfa_offset; /* if cfa_is_loaded, added to the word at that address */
    bool cfa_is_loaded;
    uint8_t cfa_register;
    uint8_t return_register; /* or RULE_ON_STACK, at return_offset from the CFA */
    uint8_t fp_place, base_place;
    uint8_t kind;
    bool was_running; /* met in a sample's innermost frame: such sites are many, and make way first */
};

/* The privately loaded library; `space` stays nullptr without it. */
extern struct libunwind {
    unw_addr_space_t space;
    typeof(unw_init_remote) *init_remote;
    typeof(unw_step) *step;
    typeof(unw_get_reg) *get_reg;
    int (*search_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *, unw_proc_info_t *, int, void *);
} libunwind;

extern const unw_accessors_t rule_accessors;

/* module is nullptr for code in none. Set may_vanish while a dlclose is under way. The caller holds the
 * gate, and has tens of kilobytes of stack. */
struct rule rule_derive(const struct module *module, uintptr_t address, bool may_vanish);
