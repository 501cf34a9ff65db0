/* See arch.h. */
#pragma once

enum { ARCH_BASE = 3, ARCH_FP = 6, ARCH_SP = 7, ARCH_PC = 16, ARCH_STUB_RETURN = -1 };

#define ARCH_RED_ZONE 128
#define ARCH_SIGNAL_FRAME 4096
#define ARCH_CONTEXT_IN_FRAME 0
#define ARCH_CONTEXT_SIZE sizeof(gregset_t)
#define ARCH_SAFE_TIMERS_SINCE LINUX_VERSION(5, 10)
#define ARCH_LIBUNWIND "libunwind-x86_64.so.8"

/* mov $SYS_rt_sigreturn, %rax; syscall */
static const uint8_t arch_sigreturn_code[] = {0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05};

static inline bool arch_is_stub(const uint8_t *code)
{
    if (code[0] == 0xf3 && code[1] == 0x0f && code[2] == 0x1e) /* endbr64 */
        code += 4;
    if (code[0] == 0xf2) /* bnd */
        code++;
    return code[0] == 0xff && code[1] == 0x25; /* jmp *offset(%rip) */
}

/* __do_global_dtors_aux goes on: call; movb $1, offset(%rip); pop %rbp; ret */
static inline bool arch_is_finaliser(const uint8_t *code)
{
    return (code[0] == 0x00 || code[0] == 0xff) && code[1] == 0xe8 && code[6] == 0xc6 && code[7] == 0x05 &&
           code[12] == 0x01 && code[13] == 0x5d && code[14] == 0xc3;
}

static inline uintptr_t arch_register(const mcontext_t *context, unsigned number)
{
    static const uint8_t places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                     REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return number <= ARCH_PC ? (uintptr_t)context->gregs[places[number]] : 0;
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
