/* See arch.h. */
#pragma once

enum { ARCH_BASE = 19, ARCH_FP = 29, ARCH_SP = 31, ARCH_PC = 32, ARCH_STUB_RETURN = 30 };

#define ARCH_CODE_SIZE 16
#define ARCH_RED_ZONE 0
#define ARCH_SIGNAL_FRAME 5120
#define ARCH_CONTEXT_IN_FRAME 128
#define ARCH_CONTEXT_SIZE offsetof(mcontext_t, pstate)
#define ARCH_SAFE_TIMERS_SINCE LINUX_VERSION(5, 16)
#define ARCH_CLOCK_SOURCE "arch_sys_counter"
#define ARCH_LIBUNWIND "libunwind-aarch64.so.8"

/* mov x8, #SYS_rt_sigreturn; svc #0 */
static const uint8_t arch_sigreturn_code[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};

static inline enum arch_frame arch_frame_at(const uint8_t *code)
{
    for (const uint8_t *end = code + ARCH_CODE_SIZE; code < end; code += 4)
        if (code[0] == 0x20 && code[1] == 0x02 && code[2] == 0x1f && code[3] == 0xd6) /* br x17 */
            return FRAME_EMPTY;
    return FRAME_UNKNOWN;
}

static inline uintptr_t arch_register(const mcontext_t *context, unsigned number)
{
    if (number < ARCH_SP)
        return context->regs[number];
    return number == ARCH_SP ? context->sp : context->pc;
}

#define ARCH_READ_REGISTERS(context)                                                                         \
    __asm__ volatile("adr %0, .; mov %1, sp; str x29, %2; str x19, %3"                                       \
                     : "=&r"((context)->pc), "=&r"((context)->sp), "=m"((context)->regs[ARCH_FP]),           \
                       "=m"((context)->regs[ARCH_BASE]))

static inline uint64_t arch_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c, x3 __asm__("x3") = d, x4 __asm__("x4") = e, x5 __asm__("x5") = f;
    __asm__ volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

/* The body of a function (argument, function, top of stack). */
#define ARCH_CALL_ON_STACK                                                                                   \
    "stp x29, x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8\n"         \
    "mov x29, sp; .cfi_def_cfa_register x29\n"                                                               \
    "mov sp, x2; blr x1\n"                                                                                   \
    "mov sp, x29; .cfi_def_cfa_register sp\n"                                                                \
    "ldp x29, x30, [sp], #16; .cfi_def_cfa_offset 0; .cfi_restore x29; .cfi_restore x30\n"                   \
    "ret\n"

/* The kernel supplies its own. */
#define ARCH_SIGNAL_RESTORER "brk #0\n"
#define ARCH_SA_RESTORER 0
