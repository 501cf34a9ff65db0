#include "collector/mpi/books.h"

#include <sys/mman.h>

struct form path_form = {.description = {"",
                                         {{"mpi_calls", "count"},
                                          {"mpi_bytes", "bytes"},
                                          {"mpi_call_time", "ns"},
                                          {"mpi_wait_time", "ns"},
                                          {"mpi_late_sender_time", "ns"},
                                          {"mpi_late_receiver_time", "ns"},
                                          {"mpi_collective_wait_time", "ns"},
                                          {"mpi_tiny_messages", "count"}}}};

/* Unlike call paths, these stay whole in a full raw file, and need no symbols. */
static struct form function_form = {
    .description = {"mpi_functions",
                    {{"calls", "count"}, {"bytes", "bytes"}, {"time", "ns"}, {"wait_time", "ns"}}}};

static struct form size_form = {.description = {"mpi_sizes", {{"messages", "count"}, {"bytes", "bytes"}}}};

static uint64_t discarded[RAW_COLUMNS];

struct books *books_open(void)
{
    struct books *books = sys_map(sizeof *books, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    if (!books)
        ledger_note("some MPI calls are not counted: a thread had no memory for it");
    return books;
}

static void free_scratch(struct books *books)
{
    if (books->scratch)
        SYS(munmap, books->scratch, books->scratch_size);
}

void books_close(struct books *books)
{
    peers_close(&books->peers);
    free_scratch(books);
    SYS(munmap, books, sizeof *books);
}

void *books_grow_scratch(struct books *books, size_t size)
{
    free_scratch(books);
    size = roundup(2 * size, SYS_PAGE);
    books->scratch = sys_map(size, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    books->scratch_size = books->scratch ? size : 0;
    return books->scratch;
}

uint64_t *books_find_total(struct books *books, unsigned function)
{
    return books->totals[function] =
               ledger_entry(&function_form, this_thread->slot, function_name(function), 0) ?: discarded;
}

uint64_t *books_find_size(struct books *books, unsigned function, unsigned class)
{
    return books->sizes[function][class] = ledger_entry(&size_form, this_thread->slot,
                                                        function_name(function), (UINT64_C(1) << class) / 2)
                                               ?: discarded;
}

void books_judge(struct books *books, unsigned cause, uint64_t *peer, uint64_t work, uint64_t time)
{
    const struct account *account = &books->account;
    uint64_t waited = waiting_in(&books->experience, account->path, peer, work + LATENCY_AS_BYTES, time);
    if (!waited)
        return;
    account->total[WAIT_TIME] += waited;
    account->path[WAIT_TIME] += waited;
    account->path[cause] += waited;
    if (peer)
        peer[cause == LATE_SENDER ? PEER_LATE_SENDER : PEER_LATE_RECEIVER] += waited;
}
