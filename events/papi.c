/* PAPI says which native events a preset is made of, and libpfm, as inside PAPI, encodes those. */
#include "events/papi.h"

#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "events/linear.h"

static int begin(struct error *error)
{
    static int status;
    if (!status)
        status = PAPI_library_init(PAPI_VER_CURRENT);
    if (status != PAPI_VER_CURRENT)
        return error_set(error, "PAPI does not start: %s",
                         PAPI_strerror(status) ?: "it is not the version that rankprof was built with");
    int pfm_status = pfm_initialize();
    return pfm_status == PFM_SUCCESS
               ? 0
               : error_set(error, "libpfm does not start: %s", pfm_strerror(pfm_status));
}

static int encode(const char *name, struct event_code *code, struct error *error)
{
    struct perf_event_attr attributes = {.size = sizeof attributes};
    pfm_perf_encode_arg_t argument = {.attr = &attributes, .size = sizeof argument};
    int status = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
    if (status == PFM_ERR_NOTFOUND)
        return error_set(error, "neither perf nor PAPI knows that name on this node");
    if (status != PFM_SUCCESS)
        return error_set(error, "libpfm cannot encode it: %s", pfm_strerror(status));
    /* A software event has no modes unless they are typed. */
    bool is_default = attributes.exclude_kernel && attributes.exclude_user;
    *code = (struct event_code){
        .type = attributes.type,
        .config = attributes.config,
        .config1 = attributes.config1,
        .config2 = attributes.config2,
        .flags = (attributes.exclude_kernel ? 0 : EVENT_IN_KERNEL) |
                 (attributes.exclude_user && !is_default ? EVENT_NOT_IN_USER : 0),
    };
    return 0;
}

static bool next_preset(int *code, PAPI_event_info_t *info)
{
    int how = *code ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST;
    *code |= PAPI_PRESET_MASK;
    for (; PAPI_enum_event(code, how) == PAPI_OK; how = PAPI_ENUM_EVENTS)
        if (PAPI_get_event_info(*code, info) == PAPI_OK)
            return true;
    return false;
}

static int find_preset(const PAPI_event_info_t *info, struct event *event, struct error *error)
{
    int weights[EVENT_TERMS_MAX];
    if (!info->count)
        return error_set(error, "PAPI has no such preset for this processor");
    if (info->count > EVENT_TERMS_MAX || !linear_weights(info->derived, info->postfix, info->count, weights))
        return error_set(error, "PAPI derives it by more than adding counts");
    event->term_count = 0;
    for (unsigned i = 0; i < info->count; i++) {
        struct event_term *term = &event->terms[event->term_count];
        if (encode(info->name[i], &term->code, error) < 0)
            return -1;
        term->weight = weights[i];
        event->term_count += term->weight != 0;
    }
    return 0;
}

int papi_find(const char *name, struct event *event, struct error *error)
{
    if (begin(error) < 0)
        return -1;
    PAPI_event_info_t info;
    for (int code = 0; strncasecmp(name, "PAPI_", 5) == 0 && next_preset(&code, &info);)
        if (strcasecmp(name, info.symbol) == 0)
            return find_preset(&info, event, error);
    *event = (struct event){.term_count = 1, .terms[0].weight = 1};
    return encode(name, &event->terms[0].code, error);
}

int papi_list_presets(event_visitor *visit, void *context, struct error *error)
{
    if (begin(error) < 0)
        return -1;
    PAPI_event_info_t info;
    for (int code = 0; next_preset(&code, &info);)
        visit(context, info.symbol, info.long_descr);
    return 0;
}

static void list_masks(const pfm_pmu_info_t *pmu, const pfm_event_info_t *event, event_visitor *visit,
                       void *context)
{
    char name[512];
    const char *unit = pmu->type == PFM_PMU_TYPE_CORE && pmu->is_dfl ? "" : pmu->name;
    int length = snprintf(name, sizeof name, "%.100s%s%.200s", unit, *unit ? "::" : "", event->name);
    bool has_masks = false;
    for (int i = 0; i < event->nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        has_masks = true;
        snprintf(name + length, sizeof name - (size_t)length, ":%.200s", mask.name);
        visit(context, name, mask.desc);
    }
    if (!has_masks)
        visit(context, name, event->desc);
}

int papi_list_native(event_visitor *visit, void *context, struct error *error)
{
    if (begin(error) < 0)
        return -1;
    /* The installed library may know more units than its header did. */
    for (int unit = 0; unit < 4 * PFM_PMU_MAX; unit++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};
        if (pfm_get_pmu_info(unit, &pmu) != PFM_SUCCESS || !pmu.is_present ||
            pmu.type == PFM_PMU_TYPE_UNCORE || pmu.pmu == PFM_PMU_PERF_EVENT_RAW)
            continue;
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
            pfm_event_info_t event = {.size = sizeof event};
            /* Closing a tracepoint takes the kernel tens of milliseconds, and there are thousands. */
            if (pfm_get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS &&
                strcmp(event.desc, "tracepoint") != 0)
                list_masks(&pmu, &event, visit, context);
        }
    }
    return 0;
}
