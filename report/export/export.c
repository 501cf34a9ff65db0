#include "report/export/export.h"

#include "common/util.h"
#include "report/choice.h"

static const struct exporter *const exporters[] = {&folded_exporter, &pprof_exporter, &callgrind_exporter};

const struct exporter *exporter_find(const char *name, struct error *error)
{
    const char *names[ARRAY_SIZE(exporters)];
    for (size_t i = 0; i < ARRAY_SIZE(exporters); i++)
        names[i] = exporters[i]->name;
    int chosen = choose("format", name, names, ARRAY_SIZE(names), error);
    return chosen < 0 ? nullptr : exporters[chosen];
}

struct export_unit export_unit_of(const struct scope *scope)
{
    if (scope->unit != UNIT_SECONDS)
        return (struct export_unit){scope->unit == UNIT_BYTES ? "bytes" : "count", 1};
    return scope->total * 1e9 < 0x1p62 ? (struct export_unit){"nanoseconds", 1e9}
                                       : (struct export_unit){"microseconds", 1e6};
}
