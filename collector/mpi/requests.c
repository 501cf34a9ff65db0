/* A table with linear probing. A handle can be in it twice: MPI may give it to another thread as soon as a
 * request has ended, before the thread that ended it has come here. */
#include "collector/mpi/requests.h"

#include <sys/mman.h>

#include "collector/mpi/lock.h"

#define FIRST_BITS 7

uint64_t requests_work;

static struct {
    struct request *places;
    unsigned bits;
    size_t mask, count;
    bool taken;
} table;

static bool enter(void)
{
    bool is_shared = mpi.is_threaded;
    if (is_shared)
        lock(&table.taken);
    return is_shared;
}

static void leave(bool is_shared)
{
    if (is_shared)
        unlock(&table.taken);
}

static struct request *free_place(word handle)
{
    size_t i = handle_hash(handle, table.bits);
    while (table.places[i].handle)
        i = (i + 1) & table.mask;
    return &table.places[i];
}

static bool grow(void)
{
    struct request *old = table.places;
    size_t old_size = old ? table.mask + 1 : 0;
    unsigned bits = old ? table.bits + 1 : FIRST_BITS;
    struct request *places = sys_map(sizeof *places << bits, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (!places)
        return false;
    table.places = places;
    table.bits = bits;
    table.mask = ((size_t)1 << bits) - 1;
    for (size_t i = 0; i < old_size; i++)
        if (old[i].handle)
            *free_place(old[i].handle) = old[i];
    if (old)
        SYS(munmap, old, old_size * sizeof *old);
    return true;
}

/* The thread's own if it has one, and otherwise the oldest. */
static struct request *find(const struct books *books, word handle)
{
    struct request *oldest = nullptr;
    for (size_t i = table.count ? handle_hash(handle, table.bits) : 0; table.count && table.places[i].handle;
         i = (i + 1) & table.mask) {
        struct request *request = &table.places[i];
        if (request->handle == handle && request->maker == books)
            return request;
        if (request->handle == handle && !oldest)
            oldest = request;
    }
    return oldest;
}

static void set_active(struct request *request, bool is_active)
{
    uint64_t change = (is_active - request->is_active) * request->operation.work;
    STORE(&requests_work, requests_work + change);
    request->is_active = is_active;
}

static void drop(struct request *request)
{
    set_active(request, false);
    size_t hole = request - table.places;
    for (size_t i = (hole + 1) & table.mask; table.places[i].handle; i = (i + 1) & table.mask) {
        if (((i - handle_hash(table.places[i].handle, table.bits)) & table.mask) >=
            ((i - hole) & table.mask)) {
            table.places[hole] = table.places[i];
            hole = i;
        }
    }
    table.places[hole].handle = 0;
    table.count--;
}

void requests_add(const struct books *books, word handle, const struct operation *operation,
                  bool is_persistent)
{
    bool is_shared = enter();
    /* All sends that are over at once share a handle. */
    struct request *same = find(books, handle);
    if (same && (!is_shared || (same->maker == books && !(same->operation.parts & UNLESS_FEWER))))
        drop(same);
    if (table.count < table.mask / 2 || grow()) {
        struct request *request = free_place(handle);
        *request = (struct request){handle, books, *operation, books->account, is_persistent, false};
        set_active(request, !is_persistent);
        table.count++;
    } else {
        ledger_note("some bytes of MPI requests are not counted: there was no memory for it");
    }
    leave(is_shared);
}

bool requests_start(const struct books *books, word handle, struct request *found)
{
    bool is_shared = enter();
    struct request *request = find(books, handle);
    if (request) {
        set_active(request, true);
        request->account = books->account;
        *found = *request;
    }
    leave(is_shared);
    return request;
}

bool requests_finish(const struct books *books, word handle, bool is_freed, struct request *found)
{
    bool is_shared = enter();
    struct request *request = find(books, handle);
    bool was_active = request && request->is_active;
    if (was_active)
        *found = *request;
    if (request && request->is_persistent && !is_freed)
        set_active(request, false);
    else if (request)
        drop(request);
    leave(is_shared);
    return was_active;
}
