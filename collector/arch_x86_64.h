/* See arch.h. */
#pragma once

enum { ARCH_BASE = 3, ARCH_FP = 6, ARCH_SP = 7, ARCH_PC = 16, ARCH_STUB_RETURN = -1 };

#define ARCH_CODE_SIZE 24
#define ARCH_RED_ZONE 128
#define ARCH_SIGNAL_FRAME 4096
#define ARCH_CONTEXT_IN_FRAME 0
#define ARCH_CONTEXT_SIZE sizeof(gregset_t)
#define ARCH_SAFE_TIMERS_SINCE LINUX_VERSION(5, 10)
#define ARCH_CLOCK_SOURCE "tsc"
#define ARCH_LIBUNWIND "libunwind-x86_64.so.8"

/* mov $SYS_rt_sigreturn, %rax; syscall */
static const uint8_t arch_sigreturn_code[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};

/* A dot stands for any byte. */
static inline bool arch_code_is(const uint8_t *code, const char *pattern, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (pattern[i] != '.' && (uint8_t)pattern[i] != code[i])
            return false;
    return true;
}
#define CODE_IS(pattern) arch_code_is(code, pattern, sizeof(pattern) - 1)

/* Besides stubs, these are the places where a library's first and last code takes its page faults, and the
 * call that runs its destructors. */
static inline enum arch_frame arch_frame_at(const uint8_t *code)
{
    if (CODE_IS("\xf3\x0f\x1e\xfa\xe9.\xff\xff\xff")) /* frame_dummy */
        return FRAME_EMPTY;
    if (CODE_IS("\xf3\x0f\x1e\xfa")) /* endbr64 */
        code += 4;
    if (CODE_IS("\xff\x25") || CODE_IS("\xf2\xff\x25") ||                          /* a stub's jump */
        CODE_IS("\x48\x83\xec\x08\x48\x8b\x05....\x48\x85\xc0\x74\x02\xff\xd0") || /* _init */
        CODE_IS("\x48\x83\xec\x08\x48\x83\xc4\x08\xc3") ||                         /* _fini */
        CODE_IS("\x80\x3d....\x00\x75.\x55"))                                      /* __do_global_dtors_aux */
        return FRAME_EMPTY;
    /* Its end: the last byte of one call, another call, a store, pop %rbp and ret. */
    if (CODE_IS("\x00\xe8") || CODE_IS("\xff\xe8"))
        code += 6;
    return CODE_IS("\xc6\x05....\x01\x5d\xc3") ? FRAME_POINTER_ONLY : FRAME_UNKNOWN;
}

static inline uintptr_t arch_register(const mcontext_t *context, unsigned number)
{
    static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return number <= ARCH_PC ? (uintptr_t)context->gregs[places[number]] : 0;
}

#define ARCH_READ_REGISTERS(context)                                                                         \
    __asm__ volatile("lea 0(%%rip), %0; mov %%rsp, %1; mov %%rbp, %2; mov %%rbx, %3"                         \
                     : "=&a"((context)->gregs[REG_RIP]), "=m"((context)->gregs[REG_RSP]),                    \
                       "=m"((context)->gregs[REG_RBP]), "=m"((context)->gregs[REG_RBX]))

static inline uint64_t arch_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

/* The body of a function (argument, function, top of stack). */
#define ARCH_CALL_ON_STACK                                                                                   \
    "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"                                             \
    "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"                                                           \
    "mov %rdx, %rsp; call *%rsi\n"                                                                           \
    "leave; .cfi_def_cfa %rsp, 8\n"                                                                          \
    "ret\n"

/* Unwinders know this code by its bytes. */
#define ARCH_SIGNAL_RESTORER "movq $15, %rax; syscall\n"
#define ARCH_SA_RESTORER 0x04000000
