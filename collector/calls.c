/* Runs in the signal handler.
 *
 * Unwinding at every call would cost far more than the call. So a thread remembers each path with its trail:
 * the words of the stack that the unwinder depended on. While they are all the same, so is the path. Paths
 * that share a frame and a caller are told apart by the first word in which they differ, which leads to the
 * next key. */
#include "collector/calls.h"

#include <sys/mman.h>
#include <sys/resource.h>

#define INDEX_BITS 12
#define INDEX_SIZE (1 << INDEX_BITS)
#define CACHE_SIZE (2 << 20)
/* Under `ulimit -v` the address space is the program's. */
#define LIMITED_CACHE_SIZE (64 << 10)

struct known_path {
    uint64_t key;
    uint64_t *amounts;
    size_t length;
    struct trail_word trail[];
};

struct path_cache {
    uint32_t index[INDEX_SIZE]; /* offsets of paths from the cache's start */
    uint32_t size, used, count;
    volatile bool in_use; /* by a search, which a handler of the program's can interrupt */
};

struct lesson {
    struct thread *thread;
    struct form *form;
    const void *callee;
    const uintptr_t *frame;
    uint64_t key;
    mcontext_t registers;
    uint64_t *amounts;
};

static uint64_t unloads;

void calls_forget_paths(void)
{
    ADD(&unloads, 1);
}

static uint64_t *amounts_at(struct raw_file_node *context, const struct thread *thread, struct form *form,
                            enum arena_use use)
{
    if (!context || !ledger_declare(form))
        return nullptr;
    uint64_t key =
        RAW_PATH_KEY(RAW_OWNER_AMOUNTS, (uint64_t)(form->number - 1) << 32 | arena_link(thread->slot));
    struct raw_file_node *node = arena_node(&context->link, key, use);
    if (!node)
        return nullptr;
    size_t size = form->width * sizeof(uint64_t);
    uint32_t link = LOAD(&node->link);
    uint64_t *fresh = link ? nullptr : arena_new(size, use);
    return fresh && REPLACE(&node->link, &link, arena_link(fresh)) ? fresh : arena_at(link, size);
}

uint64_t *calls_unplaced(struct thread *thread, struct form *form, unsigned owner)
{
    static uint64_t discarded[RAW_COLUMNS];
    struct raw_file_node *root = arena_node(&arena.header->paths, RAW_PATH_KEY(owner, 0), ARENA_BOOKS);
    return amounts_at(root, thread, form, ARENA_BOOKS) ?: discarded;
}

uint64_t *calls_sampled(struct thread *thread, struct form *form)
{
    struct raw_file_node *context = record_context(&thread->memo, &thread->path);
    if (!form)
        return (uint64_t *)context;
    return amounts_at(context, thread, form, ARENA_PATHS)
               ?: calls_unplaced(thread, form, RAW_OWNER_TRUNCATED);
}

uint64_t *calls_interrupted(struct thread *thread, struct form *form, const mcontext_t *registers)
{
    unwind(registers, thread->stack, thread->origin, &thread->path);
    unwind_mark_overhead(registers, &thread->path);
    return calls_sampled(thread, form);
}

static void empty(struct path_cache *cache)
{
    for (size_t i = 0; cache->count && i < INDEX_SIZE; i++)
        cache->index[i] = 0;
    cache->used = roundup(sizeof *cache, 64);
    cache->count = 0;
}

static struct path_cache *cache_with_room(struct thread *thread, size_t size)
{
    struct path_cache *cache = thread->path_cache;
    if (!cache) {
        size_t mapped = sys_limit(RLIMIT_AS) == RLIM_INFINITY ? CACHE_SIZE : LIMITED_CACHE_SIZE;
        /* A page short of a huge page, which would all be resident. */
        mapped -= sys_page_size;
        if (mapped < sizeof *cache ||
            !(cache = sys_map(mapped, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1)))
            return nullptr;
        cache->size = mapped;
        empty(thread->path_cache = cache);
    }
    if ((cache->count >= INDEX_SIZE / 2 || cache->used + size > cache->size) && !cache->in_use)
        empty(cache);
    return cache->count < INDEX_SIZE / 2 && cache->used + size <= cache->size ? cache : nullptr;
}

void calls_release(struct thread *thread)
{
    if (thread->path_cache)
        SYS(munmap, thread->path_cache, thread->path_cache->size);
    thread->path_cache = nullptr;
}

/* The place of the path with this key, or the free place where it belongs. */
static inline uint32_t *place_of(struct path_cache *cache, uint64_t key)
{
    for (size_t i = key >> (64 - INDEX_BITS);; i = (i + 1) % INDEX_SIZE)
        if (!cache->index[i] || ((struct known_path *)((char *)cache + cache->index[i]))->key == key)
            return &cache->index[i];
}

static void remember(const struct lesson *lesson, const struct trail *trail)
{
    size_t size = sizeof(struct known_path) + trail->length * sizeof *trail->words;
    struct path_cache *cache = cache_with_room(lesson->thread, size);
    if (!cache)
        return;
    struct known_path *path = (struct known_path *)((char *)cache + cache->used);
    *path = (struct known_path){lesson->key, lesson->amounts, trail->length};
    for (size_t i = 0; i < trail->length; i++)
        path->trail[i] = trail->words[i];
    *place_of(cache, lesson->key) = cache->used;
    cache->used += size;
    cache->count++;
}

static void learn(void *argument)
{
    struct lesson *lesson = argument;
    struct thread *thread = lesson->thread;
    struct trail trail;
    trail.anchor = (uintptr_t)lesson->frame;
    unwind_call(&lesson->registers, thread->stack, thread->origin, lesson->callee, &thread->path, &trail);
    lesson->amounts = calls_sampled(thread, lesson->form);
    if (trail.is_whole)
        remember(lesson, &trail);
}

/* It borrows the handler's stack, on which no handler of the program's may run. */
__attribute__((noinline)) static uint64_t *find_slowly(struct thread *thread, struct form *form,
                                                       const void *callee, const uintptr_t *frame,
                                                       uint64_t key)
{
    struct lesson lesson;
    lesson.thread = thread;
    lesson.form = form;
    lesson.callee = callee;
    lesson.frame = frame;
    lesson.key = key;
    uint64_t mask = sys_mask(SIG_BLOCK, ALL_SIGNALS);
    ARCH_READ_REGISTERS(&lesson.registers);
    sys_call_on_stack(&lesson, learn, thread_work_stack(thread));
    sys_mask(SIG_SETMASK, mask);
    return lesson.amounts;
}

/* The products do not wait for one another. */
static inline uint64_t first_key(const struct thread *thread, const struct form *form, const void *callee,
                                 const uintptr_t *frame)
{
    const struct path_origin *origin = thread->origin;
    return frame[1] * UINT64_C(0x9e3779b97f4a7c15) + (uintptr_t)frame * UINT64_C(0xc2b2ae3d27d4eb4f) +
           (uintptr_t)callee * UINT64_C(0xd6e8feb86659fd93) + (uintptr_t)form * UINT64_C(0xa0761d6478bd642f) +
           (origin ? (uintptr_t)origin->context * UINT64_C(0xe7037ed1a0b428db) : 0) +
           unloads * UINT64_C(0x8ebc6af09c88c6e3);
}

/* On failure *key is the one under which the path belongs. */
static inline const struct known_path *search(struct path_cache *cache, uint64_t *key)
{
    for (uint32_t offset; (offset = *place_of(cache, *key));) {
        const struct known_path *path = (struct known_path *)((char *)cache + offset);
        const struct trail_word *word = trail_difference(path->trail, path->length);
        if (!word)
            return path;
        *key = (*key ^ *key >> 31 ^ *word->place) * UINT64_C(0x9e3779b97f4a7c15) + (uintptr_t)word->place;
    }
    return nullptr;
}

static inline bool hold(struct path_cache *cache)
{
    bool was_in_use = cache->in_use;
    cache->in_use = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return was_in_use;
}

static inline void let_go(struct path_cache *cache, bool was_in_use)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    cache->in_use = was_in_use;
}

uint64_t *calls_find(struct thread *thread, struct form *form, const void *callee, const uintptr_t *frame)
{
    uint64_t key = first_key(thread, form, callee, frame);
    struct path_cache *cache = thread->path_cache;
    if (cache) {
        bool was_in_use = hold(cache);
        const struct known_path *path = search(cache, &key);
        uint64_t *amounts = path ? path->amounts : nullptr;
        let_go(cache, was_in_use);
        if (path)
            return amounts;
    }
    return find_slowly(thread, form, callee, frame, key);
}

size_t calls_copy_trail(struct thread *thread, struct form *form, const void *callee, const uintptr_t *frame,
                        struct trail_word *words, size_t room)
{
    uint64_t key = first_key(thread, form, callee, frame);
    struct path_cache *cache = thread->path_cache;
    if (!cache)
        return 0;
    bool was_in_use = hold(cache);
    const struct known_path *path = search(cache, &key);
    size_t length = path && path->length <= room ? path->length : 0;
    for (size_t i = 0; i < length; i++)
        words[i] = path->trail[i];
    let_go(cache, was_in_use);
    return length;
}
