/* What a thread counts for each rank of MPI_COMM_WORLD that it deals with. */
#pragma once

#include "collector/mpi/library.h"

enum { PEER_MESSAGES, PEER_BYTES, PEER_FETCHES, PEER_FETCHED_BYTES, PEER_LATE_SENDER, PEER_LATE_RECEIVER };

/* A rank as the program names it. */
struct address {
    word group; /* a communicator or a window */
    int rank;
    unsigned generation : 31; /* tells the handle from later ones with the same value */
    bool is_window : 1;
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

static inline size_t handle_hash(word handle, unsigned bits)
{
    return handle * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static inline uint32_t *generation_of(word handle)
{
    return &generations[handle_hash(handle, GENERATION_BITS)];
}

/* Call this before a communicator or a window is freed. */
static inline void peers_forget(word handle)
{
    ADD(generation_of(handle), 1);
}

static inline struct address address_of(word group, word rank, bool is_window)
{
    return (struct address){handle_of(group), (int)rank, LOAD(generation_of(handle_of(group))), is_window};
}

/* The thread's own amounts for that rank; never nullptr. The handle may have been freed since. */
uint64_t *peers_find(struct peers *peers, struct address address);

void peers_close(struct peers *peers);
