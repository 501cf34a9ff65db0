/* A handle can be in the table twice: MPI may give it to another thread as soon as a request has ended,
 * before the thread that ended it has come here. */
#include "collector/mpi/requests.h"

#include <sys/mman.h>

#include "collector/mpi/lock.h"

#define BUCKET_BITS 13
#define BLOCK_SIZE 16384

uint64_t requests_work;

/* Each chain has its oldest first. */
static struct request *buckets[1 << BUCKET_BITS], *unused;
static bool taken;

static bool enter(void)
{
    bool is_shared = mpi.is_threaded;
    if (is_shared)
        lock(&taken);
    return is_shared;
}

static void leave(bool is_shared)
{
    if (is_shared)
        unlock(&taken);
}

static void recycle(struct request *request)
{
    requests_set_active(request, false);
    request->next = unused;
    unused = request;
}

__attribute__((cold, noinline)) static void add_block(void)
{
    struct request *block = sys_map(BLOCK_SIZE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (!block)
        ledger_note("some bytes of MPI requests are not counted: there was no memory for it");
    for (size_t i = 0; block && i < BLOCK_SIZE / sizeof *block; i++)
        recycle(&block[i]);
}

struct request *requests_new(void)
{
    bool is_shared = enter();
    if (!unused)
        add_block();
    struct request *request = unused;
    if (request)
        unused = request->next;
    leave(is_shared);
    return request;
}

void requests_add(struct request *request, const struct books *maker, uword handle)
{
    request->handle = handle;
    request->maker = maker;
    request->next = nullptr;
    bool is_shared = enter();
    struct request **link = &buckets[handle_hash(handle, BUCKET_BITS)];
    for (struct request *old; (old = *link);) {
        /* All sends that are over at once share a handle. A receive may still await another thread. */
        if (old->handle == handle && (!is_shared || (old->maker == maker && !old->is_persistent &&
                                                     !(old->operation.parts & UNLESS_FEWER)))) {
            *link = old->next;
            recycle(old);
        } else {
            link = &old->next;
        }
    }
    *link = request;
    leave(is_shared);
}

/* The thread's own if it has one, and otherwise the oldest. */
static struct request **find(const struct books *books, uword handle)
{
    struct request **oldest = nullptr;
    for (struct request **link = &buckets[handle_hash(handle, BUCKET_BITS)]; *link; link = &(*link)->next) {
        if ((*link)->handle == handle && (*link)->maker == books)
            return link;
        if ((*link)->handle == handle && !oldest)
            oldest = link;
    }
    return oldest;
}

struct request *requests_claim(const struct books *books, uword handle)
{
    bool is_shared = enter();
    struct request **link = find(books, handle), *request = link ? *link : nullptr;
    if (request && !request->is_persistent)
        *link = request->next;
    leave(is_shared);
    return request;
}

static bool unlink_persistent(struct request *request)
{
    for (struct request **link = &buckets[handle_hash(request->handle, BUCKET_BITS)]; *link;
         link = &(*link)->next) {
        if (*link == request) {
            *link = request->next;
            return true;
        }
    }
    return false;
}

void requests_delete(struct request *request)
{
    bool is_shared = enter();
    if (!request->is_persistent || unlink_persistent(request))
        recycle(request);
    leave(is_shared);
}
