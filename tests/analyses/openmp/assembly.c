/* Tries the probe's assembly by itself, so that another processor's can run under an emulator. */
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include "collector/openmp/arch.h"

void spread_call(void *function, void *const *words, size_t count);
ASSEMBLY(spread_call, ARCH_SPREAD_CALL);

extern const char stubs[3][TASK_STUB_SIZE];
ASSEMBLY(stubs, ".rept 3\n" ARCH_TASK_STUB ".balign 16\n.endr\n");

static int faults;

long run_task(long first, long second, const char (*stub)[TASK_STUB_SIZE]);
long run_task(long first, long second, const char (*stub)[TASK_STUB_SIZE])
{
    return first + second + (stub - stubs);
}

static void check_words(size_t count, ...)
{
    va_list words;
    va_start(words);
    for (size_t i = 1; i < count; i++)
        faults += va_arg(words, size_t) != 1000 + i;
    va_end(words);
    faults += (uintptr_t)__builtin_frame_address(0) % 16 != 0;
}

int main(void)
{
    void *words[40];
    for (size_t i = 0; i < 40; i++)
        words[i] = (void *)(1000 + i);
    for (size_t count = 1; count <= 40; count++) {
        words[0] = (void *)count;
        spread_call(check_words, words, count);
    }
    printf("%d faults, %ld\n", faults, ((long (*)(long, long))stubs[2])(100, 20));
}
