#include "collector/probes.h"

#include <dlfcn.h>

#include "common/analysis.h"

/* The loader binds these before any code runs. */
#define DECLARE(name, bit)                                                                                   \
    extern const struct probe rankprof_##name##_probe __attribute__((weak, visibility("default")));
PROBED_ANALYSES(DECLARE)

void probes_init(void)
{
#define ROW(name, bit) {&rankprof_##name##_probe, bit},
    const struct {
        const struct probe *probe;
        enum analysis analysis;
    } known[] = {PROBED_ANALYSES(ROW)};
    size_t count = 0;
    for (size_t i = 0; i < ARRAY_SIZE(known); i++) {
        if (known[i].probe) {
            probes[count++] = known[i].probe;
            SET_BITS(&arena.header->analyses, known[i].analysis);
        }
    }
    if (count)
        stopwatch_init();
}

void *probes_find_original(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    if (!function)
        dlerror();
    return function;
}
