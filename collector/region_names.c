/* Runs in the signal handler. */
#include "collector/region_names.h"

#include "common/regions.h"

#define NAMES_MAX 256
/* Half of the raw file's forms, which the analyses need too. */
#define METRICS_MAX 32
#define NAME_LENGTH_MAX 100
#define BOOKS_ROOM (512 << 10)
#define TEXT_OF(number) #number
#define TEXT(number) TEXT_OF(number)

/* An entry of this ledger is a struct region. */
static struct form names = {.description = {"region_names", {{".region", "count"}}}};

static struct form amounts = {.description = {REGIONS_LEDGER,
                                              {[REGION_CALLS] = {"calls", "count"},
                                               [REGION_ELAPSED] = {"elapsed", "ns"},
                                               [REGION_CPU_TIME] = {"cpu_time", "ns"},
                                               [REGION_UNBEGUN] = {"unbegun", "count"},
                                               [REGION_UNENDED] = {"unended", "count"}}}};

static struct form metrics[METRICS_MAX];

/* Many names in many threads must not take the room that the rank's own books need. */
static bool has_room(void)
{
    return LOAD(&arena.header->allocated) < arena.size - MIN(arena.size / 16, BOOKS_ROOM);
}

/* Fortran pads with blanks. A name is not cut inside a UTF-8 character. */
static void copy_name(char copy[NAME_LENGTH_MAX + 1], const char *name, size_t length)
{
    size_t kept = 0;
    for (; name && kept < MIN(length, NAME_LENGTH_MAX) && name[kept]; kept++)
        copy[kept] = name[kept];
    if (kept == NAME_LENGTH_MAX && length > kept)
        while (kept > NAME_LENGTH_MAX - 3 && (name[kept] & 0xc0) == 0x80)
            kept--;
    while (kept && copy[kept - 1] == ' ')
        kept--;
    copy[kept] = '\0';
}

struct region *region_named(const char *name, size_t length)
{
    char copy[NAME_LENGTH_MAX + 1];
    copy_name(copy, name, length);
    name = *copy ? copy : REGION_UNNAMED;
    uint64_t *entry = ledger_find(&names, nullptr, name, 0);
    if (entry)
        return (struct region *)entry;
    uint32_t *count = &arena.header->region_names;
    if (LOAD(count) >= NAMES_MAX || !has_room())
        return (struct region *)(ledger_find(&names, nullptr, name, 0)
                                     ?: ledger_entry(&names, nullptr, REGION_OTHERS, 0));
    struct region *region = (struct region *)ledger_entry(&names, nullptr, name, 0);
    if (region && !EXCHANGE(&region->is_counted, 1))
        ADD(count, 1);
    return region;
}

uint64_t *region_amounts(const struct region *region, const struct raw_file_slot *slot)
{
    uint64_t *found = (has_room() ? ledger_entry : ledger_find)(&amounts, slot, region->name, 0);
    if (!found)
        ledger_note("a raw file had no room for all of its rank's regions, so some lack calls and time");
    return found;
}

struct form *region_metric(struct region *region)
{
    uint32_t place = LOAD(&region->metric);
    if (!place) {
        uint32_t fresh = ADD(&arena.header->region_metrics, 1) + 1;
        if (REPLACE(&region->metric, &place, fresh))
            place = fresh;
        if (place > METRICS_MAX)
            ledger_note("a rank keeps hotspots for its first " TEXT(
                METRICS_MAX) " regions only, so the " REGION_METRIC_PREFIX
                             " metrics of others lack that rank or are absent");
    }
    if (place > METRICS_MAX)
        return nullptr;
    struct form *form = &metrics[place - 1];
    /* Threads that race here write the same. */
    if (!LOAD(&form->number)) {
        struct raw_column *column = form->description.columns;
        memcpy(column->name, REGION_METRIC_PREFIX, sizeof REGION_METRIC_PREFIX - 1);
        memcpy(column->name + sizeof REGION_METRIC_PREFIX - 1, region->name,
               MIN(strlen(region->name), NAME_LENGTH_MAX));
        memcpy(column->unit, "ns", 2);
    }
    return form;
}
