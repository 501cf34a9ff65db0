#include "collector/memory/blocks.h"

#include <linux/mman.h>
#include <sys/resource.h>

#include "collector/memory/lock.h"

/* These span 16 GiB before two addresses share a bucket. Only pages in use are resident. */
#define BUCKETS (1 << 20)
/* Under `ulimit -v` the address space is the program's. */
#define ADDRESS_SPACE_PER_BUCKET (64 << 10)
#define STRIPES 32
#define BUCKETS_PER_RUN 64

/* Guards some of the buckets, and holds their blocks. Threads mostly use different addresses, and so seldom
 * meet at one. Block 0 stands for none. */
struct stripe {
    alignas(128) bool lock;
    uint32_t used, vacant;
};

/* A stripe's blocks. A fork wipes them but not their address, which the child still needs if a handler forked
 * in the midst of a change. */
static struct store {
    size_t size;
    struct block *blocks;
} stores[STRIPES];

static struct table {
    bool is_claimed; /* a fork wipes this with the rest */
    struct stripe stripes[STRIPES];
    struct bucket buckets[];
} *table;

static struct bucket no_buckets;
struct blocks blocks = {0, &no_buckets};

static size_t table_size(size_t buckets)
{
    return sizeof *table + buckets * sizeof *table->buckets;
}

static void *map(size_t size)
{
    void *memory = sys_map(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (memory) {
        SYS(madvise, memory, size, MADV_NOHUGEPAGE);
        /* This also serves for a fork that runs no handlers, or others' before ours. */
        SYS(madvise, memory, size, MADV_WIPEONFORK);
    }
    return memory;
}

static bool make_table(void)
{
    size_t buckets = BUCKETS;
    for (uint64_t most = sys_limit(RLIMIT_AS) / ADDRESS_SPACE_PER_BUCKET; buckets > MAX(most, 2);)
        buckets /= 2;
    struct table *fresh = map(table_size(buckets)), *none = nullptr;
    if (!fresh)
        return false;
    fresh->is_claimed = true;
    if (!REPLACE(&table, &none, fresh))
        SYS(munmap, fresh, table_size(buckets));
    STORE(&blocks.buckets, table->buckets);
    STORE(&blocks.mask, buckets - 1);
    return true;
}

static struct store *store_of(const struct stripe *stripe)
{
    return &stores[stripe - table->stripes];
}

static bool grow(struct store *store)
{
    size_t size = store->size ? 2 * store->size : SYS_PAGE;
    long moved =
        store->size ? SYS(mremap, store->blocks, store->size, size, MREMAP_MAYMOVE) : (long)map(size);
    if (moved <= 0)
        return false;
    store->blocks = (struct block *)moved;
    store->size = size;
    return true;
}

static uint32_t claim(struct stripe *stripe)
{
    struct store *store = store_of(stripe);
    uint32_t place = stripe->vacant;
    if (place) {
        stripe->vacant = store->blocks[place].next;
        return place;
    }
    return (stripe->used + 2) * sizeof *store->blocks <= store->size || grow(store) ? ++stripe->used : 0;
}

static struct block unlink_block(struct stripe *stripe, struct bucket *bucket, uintptr_t address)
{
    struct block found = {};
    uint32_t marks = 0;
    for (uint32_t *link = &bucket->first, place; (place = *link);) {
        struct block *block = &store_of(stripe)->blocks[place];
        if (block->address == address) {
            found = *block;
            *link = block->next;
            block->next = stripe->vacant;
            stripe->vacant = place;
        } else {
            marks |= blocks_mark(block->address);
            link = &block->next;
        }
    }
    STORE(&bucket->marks, marks);
    return found;
}

static struct stripe *lock_bucket(uintptr_t address, struct bucket **bucket)
{
    size_t number = address >> BUCKET_SPAN_BITS & blocks.mask;
    /* Allocators give threads regions that are aligned alike, which a plain remainder would put together. */
    uint32_t hash = (uint32_t)(number / BUCKETS_PER_RUN) * 0x9e3779b1U;
    struct stripe *stripe = &table->stripes[hash / (UINT32_MAX / STRIPES + 1)];
    *bucket = &table->buckets[number];
    lock_take(&stripe->lock);
    return stripe;
}

bool blocks_add(struct block block, struct block *displaced)
{
    *displaced = (struct block){};
    if (!blocks_begin())
        return false;
    struct bucket *bucket;
    struct stripe *stripe = lock_bucket(block.address, &bucket);
    *displaced = unlink_block(stripe, bucket, block.address);
    uint32_t place = claim(stripe);
    if (place) {
        block.next = bucket->first;
        store_of(stripe)->blocks[place] = block;
        bucket->first = place;
        STORE(&bucket->marks, bucket->marks | blocks_mark(block.address));
    }
    lock_give(&stripe->lock);
    return place;
}

struct block blocks_take(const void *pointer)
{
    struct bucket *bucket;
    struct stripe *stripe = lock_bucket((uintptr_t)pointer, &bucket);
    struct block found = unlink_block(stripe, bucket, (uintptr_t)pointer);
    lock_give(&stripe->lock);
    return found;
}

bool blocks_begin(void)
{
    return LOAD(&blocks.mask) || make_table();
}

bool blocks_are_orphaned(void)
{
    return LOAD(&blocks.mask) && !table->is_claimed;
}

void blocks_begin_in_child(void)
{
    if (!blocks.mask)
        return;
    /* Linux before 4.14 does not wipe. */
    if (table->is_claimed)
        SYS(madvise, table, table_size(blocks.mask + 1), MADV_DONTNEED);
    /* Another thread may have been moving one. */
    for (size_t i = 0; i < STRIPES; i++)
        stores[i] = (struct store){};
    table->is_claimed = true;
}
