#include "collector/io/places.h"

#include "collector/calls.h"
#include "common/io_ledgers.h"

/* A place tells its first few patterns apart, and later ones whose file has taken a part of the place's time.
 * An interpreter reads the data at the place where it has read hundreds of modules. */
#define PATTERNS_MAX 8
#define WEIGHTY_PART 16
#define WEIGHTY_NS 1000000

static struct form places = {
    .description = {
        IO_PLACES,
        {{"time", "ns"}, {"tiny_read_time", "ns"}, {"tiny_write_time", "ns"}, {"metadata_time", "ns"}}}};

static struct place unknown = {.pattern_count = PATTERNS_MAX, .is_full = true};

static uint64_t hash_of(const struct call_path *path)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < path->depth; i++)
        if (frame_module(path->frames[i]))
            hash = io_hash_frame(hash, frame_address(path->frames[i]));
    return hash;
}

struct place *places_learn(struct thread *thread, const void *callee, uint64_t *link)
{
    /* In a full raw file many call paths share the amounts of <truncated>. */
    bool is_full = LOAD(&arena.header->troubles) & (RAW_TROUBLE_BUDGET | RAW_TROUBLE_DISK_FULL);
    struct place *place = is_full ? nullptr : arena_new(sizeof *place, ARENA_PATHS);
    if (!place)
        return &unknown;
    /* The thread has not asked for this context before, so it is unwound; a sample would overwrite it. */
    uint64_t mask = sys_mask(SIG_BLOCK, ALL_SIGNALS);
    thread->path.depth = 0;
    CALLS_CONTEXT(thread, callee);
    place->hash = hash_of(&thread->path);
    place->role = mpi_role_of(&thread->path);
    sys_mask(SIG_SETMASK, mask);
    *link = arena_link(place);
    return place;
}

static uint64_t *times_of_others(struct thread *thread, struct place *place)
{
    static uint64_t discarded[RAW_COLUMNS];
    uint64_t *times = arena_at(place->others, sizeof discarded);
    if (!times && (times = ledger_entry(&places, thread->slot, "", place->hash)) && place != &unknown)
        place->others = arena_link(times);
    return times ?: discarded;
}

static bool has_weight(const struct file *file, uint64_t place_time)
{
    return LOAD(&file->amounts[FILE_TIME]) > MAX(place_time / WEIGHTY_PART, WEIGHTY_NS);
}

/* nullptr when there is no room. */
__attribute__((noinline)) static uint64_t *add_pattern(struct thread *thread, struct place *place,
                                                       const struct file *file, enum room room)
{
    struct name *name = names_borrow();
    size_t length = name ? (size_t)(io_pattern(name->text, files_name(file)) - name->text) : 0;
    struct raw_file_node *node = name && files_take_room(room, length)
                                     ? arena_node(&place->patterns, file->pattern, ARENA_PATHS)
                                     : nullptr;
    uint64_t *times = node ? ledger_entry(&places, thread->slot, name->text, place->hash) : nullptr;
    names_return(name);
    if (times)
        node->link = arena_link(times);
    return times;
}

uint64_t *places_find_times(struct thread *thread, struct place *place, const struct file *file,
                            uint64_t place_time)
{
    const struct raw_file_node *node = arena_node(&place->patterns, file->pattern, ARENA_FIND_ONLY);
    uint64_t *times = node ? arena_at(node->link, RAW_COLUMNS * sizeof *times) : nullptr;
    if (!times && place->pattern_count < PATTERNS_MAX) {
        place->pattern_count++;
        times = add_pattern(thread, place, file, ROOM_PLACES);
    }
    if (!times && !place->is_full && has_weight(file, place_time))
        place->is_full = !(times = add_pattern(thread, place, file, ROOM_HEAVY_PLACES));
    if (times)
        place->last = file->pattern >> 32 << 32 | arena_link(times);
    return times ?: times_of_others(thread, place);
}
