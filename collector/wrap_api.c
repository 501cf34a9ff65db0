/* The collector's side of include/rankprof.h, and the same calls by name for languages that look them up as
 * they run. */
#include <unistd.h>

#include "collector/next.h"
#include "collector/regions.h"
#include "collector/turns.h"

#define RANKPROF_NUMBERS_ONLY_
#include "include/rankprof.h"

static void obey(int request, const char *name, size_t length)
{
    switch (request) {
    case RANKPROF_PAUSE_:
        turns_pause();
        break;
    case RANKPROF_RESUME_:
        turns_resume();
        break;
    case RANKPROF_BEGIN_:
        regions_begin(name, length);
        break;
    case RANKPROF_END_:
        regions_end(name, length);
        break;
    default: /* from a later header */
    }
}

EXPORTED size_t confstr(int name, char *buffer, size_t size)
{
    return name == RANKPROF_QUERY_ ? (size_t)(rankprof_entry_ *)obey : NEXT(confstr)(name, buffer, size);
}

#define BY_NAME(name, parameters, ...)                                                                       \
    void exported_##name parameters SHARED(name);                                                            \
    void exported_##name parameters                                                                          \
    {                                                                                                        \
        obey(__VA_ARGS__, SIZE_MAX);                                                                         \
    }

BY_NAME(pause, (void), RANKPROF_PAUSE_, nullptr)
BY_NAME(resume, (void), RANKPROF_RESUME_, nullptr)
BY_NAME(region_begin, (const char *name), RANKPROF_BEGIN_, name)
BY_NAME(region_end, (const char *name), RANKPROF_END_, name)
