/* What a thread counts for each rank of MPI_COMM_WORLD that it deals with. */
#pragma once

#include "collector/mpi/library.h"

enum { PEER_MESSAGES, PEER_BYTES, PEER_FETCHES, PEER_FETCHED_BYTES, PEER_LATE_SENDER, PEER_LATE_RECEIVER };

/* A rank as the program names it. */
struct address {
    uword group; /* a communicator or a window */
    int rank;
    uint32_t generation; /* tells the handle from later ones with the same value */
    bool is_window;
};

/* Zero at first. */
struct peers {
    struct known_peer {
        struct address address;
        uint64_t *amounts;
    } *known;
    size_t count; /* a power of two */
};

#define GENERATION_BITS 10
extern uint32_t generations[1 << GENERATION_BITS] __attribute__((visibility("hidden")));

static inline size_t handle_hash(uword handle, unsigned bits)
{
    return handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static inline uint32_t *generation_of(uword handle)
{
    return &generations[handle_hash(handle, GENERATION_BITS)];
}

/* Call this before a communicator or a window is freed. */
static inline void peers_forget(uword handle)
{
    ADD(generation_of(handle), 1);
}

static inline void address_set(struct address *address, uword group, uword rank, bool is_window)
{
    address->group = handle_of(group);
    address->rank = (int)rank;
    address->generation = LOAD(generation_of(address->group));
    address->is_window = is_window;
}

static inline struct known_peer *peers_place(const struct peers *peers, uword group, int rank)
{
    return &peers->known[(handle_hash(group, 32) + rank) & (peers->count - 1)];
}

uint64_t *peers_learn(struct peers *peers, struct address address);

/* The thread's own amounts for a rank in the group of `address`, which may have been freed since. Never
 * nullptr. */
static inline uint64_t *peers_find(struct peers *peers, const struct address *address, int rank)
{
    const struct known_peer *known = peers->known ? peers_place(peers, address->group, rank) : nullptr;
    if (known && known->address.group == address->group && known->address.rank == rank &&
        known->address.generation == address->generation)
        return known->amounts;
    return peers_learn(peers,
                       (struct address){address->group, rank, address->generation, address->is_window});
}

/* Rewrites it as a rank of MPI_COMM_WORLD, for a request that may outlive its communicator. */
void peers_make_lasting(struct address *address);

void peers_close(struct peers *peers);
