/* All that depends on the processor. Each header gives:
 *
 *   ARCH_SP, ARCH_FP, ARCH_BASE  DWARF numbers of the stack pointer, the frame pointer, and the other
 *                                register that compilers use to address realigned frames
 *   ARCH_PC                      the number that arch_register takes for the program counter
 *   ARCH_RED_ZONE                bytes below the stack pointer that an interrupted function may use
 *   ARCH_SIGNAL_FRAME            bytes that a signal's frame takes, for kernels that do not say
 *   ARCH_CONTEXT_IN_FRAME        where a signal frame's ucontext_t lies, from the stack pointer
 *   ARCH_CONTEXT_SIZE            how much of an mcontext_t holds the integer registers
 *   ARCH_STUB_RETURN             the register that holds the return address in a stub, or -1 for the stack
 *   ARCH_SAFE_TIMERS_SINCE       the first Linux whose CPU timers fire only on the way back to user mode
 *   ARCH_CLOCK_SOURCE            the kernel's name for the counter that arch_ticks reads
 *   ARCH_READ_REGISTERS          fills in those of an mcontext_t that unwinding from here needs
 *   ARCH_LIBUNWIND               the library that has libunwind's remote interface
 *   arch_sigreturn_code          the code that a signal handler returns to
 *   arch_frame_at                the frame at ARCH_CODE_SIZE bytes of start-up code without unwind tables
 *
 * and ARCH_CALL_ON_STACK, ARCH_SIGNAL_RESTORER, ARCH_SA_RESTORER, arch_register and arch_syscall.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#define ARCH_ADDRESS_BITS 48
#define LINUX_VERSION(major, minor) ((major) * 1000 + (minor))

/* What lies on the stack below the return address. */
enum arch_frame { FRAME_UNKNOWN, FRAME_EMPTY, FRAME_POINTER_ONLY };

#if defined(__x86_64__)
#include "collector/arch_x86_64.h"
#elif defined(__aarch64__)
#include "collector/arch_aarch64.h"
#else
#error "the collector supports x86-64 and aarch64"
#endif
