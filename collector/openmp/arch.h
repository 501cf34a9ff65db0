/* The two things that C cannot say. Each processor gives:
 *
 *   ARCH_SPREAD_CALL  the body of a function (function, words, count) that calls `function` with the words as
 *                     its arguments. It reads at least SPREAD_LEAST_WORDS of them.
 *   ARCH_TASK_STUB    at most TASK_STUB_SIZE bytes, from the label 1, that jump to run_task with the two
 *                     arguments that they got, and their own address as the third
 */
#pragma once

#define SPREAD_LEAST_WORDS 8
#define TASK_STUB_SIZE 16

#if defined(__x86_64__)
#define ARCH_SPREAD_CALL                                                                                     \
    "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16\n"                                             \
    "mov %rsp, %rbp; .cfi_def_cfa_register %rbp\n"                                                           \
    "mov %rdi, %r11; mov %rsi, %r10\n"                                                                       \
    "test $1, %dl; jz 1f; push %rax\n"                                                                       \
    "1: cmp $6, %rdx; jbe 2f; dec %rdx; pushq (%r10, %rdx, 8); jmp 1b\n"                                     \
    "2: and $-16, %rsp\n"                                                                                    \
    "mov (%r10), %rdi; mov 8(%r10), %rsi; mov 16(%r10), %rdx\n"                                              \
    "mov 24(%r10), %rcx; mov 32(%r10), %r8; mov 40(%r10), %r9\n"                                             \
    "xor %eax, %eax; call *%r11\n"                                                                           \
    "leave; .cfi_def_cfa %rsp, 8\n"                                                                          \
    "ret\n"
#define ARCH_TASK_STUB "1: endbr64; lea 1b(%rip), %rdx; jmp run_task\n"
#elif defined(__aarch64__)
#define ARCH_SPREAD_CALL                                                                                     \
    "stp x29, x30, [sp, #-16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8\n"         \
    "mov x29, sp; .cfi_def_cfa_register x29\n"                                                               \
    "mov x16, x0; mov x9, x1\n"                                                                              \
    "subs x2, x2, #8; b.ls 2f\n"                                                                             \
    "add x10, x2, #1; and x10, x10, #-2; sub sp, sp, x10, lsl #3; add x10, x9, #64\n"                        \
    "1: subs x2, x2, #1; ldr x11, [x10, x2, lsl #3]; str x11, [sp, x2, lsl #3]; b.ne 1b\n"                   \
    "2: ldp x0, x1, [x9]; ldp x2, x3, [x9, #16]; ldp x4, x5, [x9, #32]; ldp x6, x7, [x9, #48]\n"             \
    "blr x16\n"                                                                                              \
    "mov sp, x29; .cfi_def_cfa_register sp\n"                                                                \
    "ldp x29, x30, [sp], #16; .cfi_def_cfa_offset 0; .cfi_restore x29; .cfi_restore x30\n"                   \
    "ret\n"
/* The hint is BTI's landing pad. */
#define ARCH_TASK_STUB "1: hint #34; adr x2, 1b; b run_task\n"
#endif

/* It has an unwind table, so that samples and exceptions pass through it. */
#define ASSEMBLY(name, body)                                                                                 \
    __asm__(".pushsection .text\n.balign 16\n.globl " #name "\n.hidden " #name "\n.type " #name              \
            ", %function\n" #name ":\n.cfi_startproc\n" body ".cfi_endproc\n.size " #name ", . - " #name     \
            "\n.popsection")
