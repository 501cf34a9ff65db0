#include "collector/mpi/peers.h"

#include <sys/mman.h>

#include "collector/probe.h"

#define KNOWN_LEAST 512
/* With its node, an entry takes about 100 bytes, and peers may have a quarter of the raw file. */
#define RAW_BYTES_FOR_EACH 400
#define NO_WORLD_RANK (-1)

uint32_t generations[1 << GENERATION_BITS];

static struct form peer_form = {.description = {"mpi_peers",
                                                {{"messages", "count"},
                                                 {"bytes", "bytes"},
                                                 {"fetches", "count"},
                                                 {"fetched_bytes", "bytes"},
                                                 {"late_sender_time", "ns"},
                                                 {"late_receiver_time", "ns"}}}};

/* Negative for a process of another world. */
static int world_rank(struct address address)
{
    if (address.group == mpi.abi.world)
        return address.rank;
    if (LOAD(generation_of(address.group)) != address.generation || !library_has_world())
        return NO_WORLD_RANK;
    uword group = 0, world = 0;
    int is_inter = 0, rank = NO_WORLD_RANK;
    own_work++; /* MPICH builds a group when it is first asked for */
    if (!address.is_window)
        mpi.Comm_test_inter(address.group, &is_inter);
    (address.is_window ? mpi.Win_get_group
     : is_inter        ? mpi.Comm_remote_group
                       : mpi.Comm_group)(address.group, &group);
    mpi.Comm_group(mpi.abi.world, &world);
    mpi.Group_translate_ranks(group, 1, &address.rank, world, &rank);
    mpi.Group_free(&group);
    mpi.Group_free(&world);
    own_work--;
    return rank;
}

void peers_make_lasting(struct address *address)
{
    int rank = world_rank(*address);
    if (rank >= 0)
        address_set(address, mpi.abi.world, rank, false);
}

static uint64_t *entry_of(int rank)
{
    static uint64_t discarded[RAW_COLUMNS];
    static size_t entries;
    const struct raw_file_slot *slot = this_thread->slot;
    uint64_t *amounts = rank < 0 ? nullptr : ledger_find(&peer_form, slot, "", rank);
    if (!amounts && rank >= 0) {
        if (ADD(&entries, 1) < arena.size / RAW_BYTES_FOR_EACH)
            amounts = ledger_entry(&peer_form, slot, "", rank);
        else
            ledger_note("a rank had more MPI peers than its raw file has room for; the rest are one row");
    }
    return amounts ?: ledger_entry(&peer_form, slot, "other", 0) ?: discarded;
}

/* With room for every rank, those of one communicator never push each other out. */
static bool open_peers(struct peers *peers)
{
    int size = 0;
    if (library_has_world())
        mpi.Comm_size(mpi.abi.world, &size);
    size_t count = KNOWN_LEAST;
    while (count < 2 * (size_t)size)
        count *= 2;
    peers->known = sys_map(count * sizeof *peers->known, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    peers->count = count;
    return peers->known;
}

uint64_t *peers_learn(struct peers *peers, struct address address)
{
    uint64_t *amounts = entry_of(world_rank(address));
    if (peers->known || open_peers(peers))
        *peers_place(peers, address.group, address.rank) = (struct known_peer){address, amounts};
    return amounts;
}

void peers_close(struct peers *peers)
{
    if (peers->known)
        SYS(munmap, peers->known, peers->count * sizeof *peers->known);
}
