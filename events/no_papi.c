#include "events/papi.h"

#define NO_PAPI "this rankprof was built without PAPI"

int papi_find(const char *, struct event *, struct error *error)
{
    return error_set(error, "perf has no such generic event, and " NO_PAPI);
}

int papi_list_presets(event_visitor *, void *, struct error *error)
{
    return error_set(error, NO_PAPI);
}

int papi_list_native(event_visitor *, void *, struct error *error)
{
    return error_set(error, NO_PAPI);
}
