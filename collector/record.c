/* Runs in the signal handler. */
#include "collector/record.h"

#include "collector/arena.h"
#include "collector/modules.h"

static unsigned window_shift;

static unsigned log2_floor(uint64_t number)
{
    return 63 - (unsigned)__builtin_clzll(number | 1);
}

void record_init(uint64_t interval)
{
    window_shift = MAX(log2_floor(interval) + 3, RAW_MIN_SHIFT + 1);
}

struct raw_file_node *record_context(struct record_memo *memo, const struct call_path *path)
{
    const uint64_t *outermost = path->frames + path->depth - 1;
    size_t depth = 0, shared = memo->origin == path->origin ? MIN(memo->depth, path->depth) : 0;
    while (depth < shared && memo->frames[depth].key == *(outermost - depth))
        depth++;
    struct raw_file_node *node = depth ? memo->frames[depth - 1].node : path->origin;
    for (; depth < path->depth; depth++) {
        node = arena_node(node ? &node->link : &arena.header->paths, *(outermost - depth), ARENA_PATHS);
        if (!node)
            break;
        memo->frames[depth].key = node->key;
        memo->frames[depth].node = node;
    }
    memo->origin = path->origin;
    memo->depth = depth;
    return node;
}

static struct raw_file_track *find_track(struct record_memo *memo, struct raw_file_slot *slot, uint64_t key,
                                         enum arena_use use)
{
    if (memo->track && memo->track_slot == slot && memo->track_key == key)
        return memo->track;
    struct raw_file_node *node = arena_node(&slot->tracks, key, use);
    if (!node)
        return nullptr;
    struct raw_file_track *track = arena_at(node->link, sizeof *track);
    if (!track && (track = arena_new(sizeof *track, use)))
        STORE(&node->link, arena_link(track));
    memo->track_slot = slot;
    memo->track_key = key;
    return memo->track = track;
}

static void add_to_track(struct raw_file_track *track, uint64_t now, uint64_t weight)
{
    uint64_t start = arena.header->start;
    unsigned widenings = MIN(track->widenings, RAW_WIDENINGS_MAX), shift = RAW_MIN_SHIFT + widenings;
    for (; raw_bin_at(now, start, shift) >= RAW_BINS && widenings < RAW_WIDENINGS_MAX; shift++) {
        raw_widen_bins(track->times[(widenings + 1) % 2], track->times[widenings % 2], start, shift, 1);
        STORE(&track->widenings, ++widenings);
    }
    /* The weight is laid back from now, so that no bin gets more of a thread than its width. */
    uint64_t room = now % (UINT64_C(1) << shift);
    for (uint64_t bin = MIN(raw_bin_at(now, start, shift), RAW_BINS - 1); weight; bin--) {
        uint64_t part = bin ? MIN(weight, room) : weight;
        ADD(&track->times[widenings % 2][bin], part);
        weight -= part;
        room = UINT64_C(1) << shift;
    }
}

static void add_to_timeline(struct record_memo *memo, struct raw_file_slot *slot, uint64_t owner,
                            enum activity activity, uint64_t now, uint64_t weight)
{
    struct raw_file_track *track = find_track(memo, slot, RAW_PATH_KEY(owner, activity), ARENA_PATHS);
    if (!track)
        track = find_track(memo, slot, RAW_PATH_KEY(RAW_OWNER_TRUNCATED, activity), ARENA_BOOKS);
    if (track)
        add_to_track(track, now, weight);
}

static void add_busy_time(uint64_t cores, uint64_t elapsed)
{
    struct raw_file_node *node =
        cores && elapsed ? arena_node(&arena.header->busy, MIN(cores, UINT16_MAX), ARENA_BOOKS) : nullptr;
    if (node)
        ADD(&node->time, elapsed);
}

/* The first sample of a window closes the one before. */
static void add_to_window(uint64_t now, uint64_t weight)
{
    uint64_t width = UINT64_C(1) << window_shift, microseconds = MIN(weight, width) / 1000;
    uint32_t number = (uint32_t)(now >> window_shift), passed;
    uint64_t open = LOAD(&arena.header->window);
    do {
        passed = number - (uint32_t)(open >> 32);
        if (passed == 0 || passed == UINT32_MAX) {
            ADD(&arena.header->window, microseconds);
            return;
        }
    } while (!REPLACE(&arena.header->window, &open, (uint64_t)number << 32 | microseconds));
    add_busy_time(((uint32_t)open * UINT64_C(1000) + width / 2) >> window_shift, width);
    /* A long system call ran through windows in which nothing was sampled. */
    add_busy_time(1, MIN(excess(weight, width), (passed - 1) * width));
}

void record_sample(struct record_memo *memo, struct raw_file_slot *slot, bool owns_slot,
                   const struct call_path *path, uint64_t now, uint64_t weight)
{
    struct raw_file_node *context = record_context(memo, path);
    struct raw_file_node *value =
        context ? arena_node(&context->link, RAW_PATH_KEY(RAW_OWNER_SLOT, arena_link(slot)), ARENA_PATHS)
                : nullptr;
    ADD(value ? &value->time : &slot->unrecorded, weight);
    ADD(&slot->samples, 1);
    STORE(&slot->last_seen, now);

    struct raw_file_module *program = arena_at(modules_program(), sizeof *program);
    if (program)
        ADD(&program->sampled_time, weight);
    if (owns_slot)
        add_to_timeline(memo, slot, value ? context->key >> RAW_ADDRESS_BITS : RAW_OWNER_TRUNCATED,
                        path->activity, now, weight);
    if (path->activity != ACTIVITY_OPENMP)
        add_to_window(now, weight);
}
