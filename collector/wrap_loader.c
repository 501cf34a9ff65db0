/* What the collector must know of the loader, and the sanitizer's check on it. dlopen is not wrapped:
 * it searches by its caller's run path, which a wrapper would replace with its own. */
#include <dlfcn.h>

#include "collector/next.h"
#include "collector/sites.h"
#include "collector/thread.h"

static void while_paused(void (*work)(void))
{
    struct thread *thread = this_thread;
    if (thread)
        thread->paused = true;
    work();
    if (thread)
        thread->paused = false;
}

EXPORTED int dlclose(void *library)
{
    typeof(dlclose) *function = NEXT(dlclose);
    if (!process.pid)
        return function(library);
    while_paused(sites_before_unload);
    int result = function(library);
    while_paused(sites_after_unload);
    return result;
}

/* A shared AddressSanitizer ends the program unless it is the first library, which is only needed to
 * be sure of malloc, and the memory probe passes those calls straight on. */
const char *__asan_default_options(void);
EXPORTED const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
