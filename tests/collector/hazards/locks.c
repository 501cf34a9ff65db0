/* Samples that land while the program holds a lock that an unwinder might want. */
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include "tests/collector/hazards/hazards.h"

static void allocate_and_free(void)
{
    void *volatile blocks[64];
    for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
        blocks[i] = malloc(1500 + i * i * 64);
    for (size_t i = 0; i < ARRAY_SIZE(blocks); i++)
        free(blocks[i]);
}

HAZARD(in_malloc)
{
    during_marked_work(allocate_and_free);
}

static const char *plugin_path;

static void load_and_unload(void)
{
    void *plugin = dlopen(plugin_path, RTLD_NOW);
    CHECK(plugin);
    ((void (*)(double))dlsym(plugin, "alpha_work"))(0.02);
    CHECK(dlclose(plugin) == 0);
}

HAZARD(in_dlopen)
{
    plugin_path = beside_program("alpha.so");
    during_marked_work(load_and_unload);
}

static int dawdle(struct dl_phdr_info *, size_t, void *)
{
    BURN(0.2);
    return 0;
}

static void iterate_modules(void)
{
    void *frames[16];
    dl_iterate_phdr(dawdle, nullptr);
    CHECK(backtrace(frames, ARRAY_SIZE(frames)) > 2);
}

HAZARD(in_dl_iterate_phdr)
{
    during_marked_work(iterate_modules);
}

static void *(*touch_storage)(void *);

static void first_use_in_new_thread(void)
{
    in_threads(1, touch_storage, nullptr);
}

HAZARD(in_first_use_of_thread_storage)
{
    touch_storage = (void *(*)(void *))dlsym(dlopen(beside_program("alpha.so"), RTLD_NOW), "touch_storage");
    CHECK(touch_storage);
    during_marked_work(first_use_in_new_thread);
}
