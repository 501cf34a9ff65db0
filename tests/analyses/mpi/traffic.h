/* A program with known traffic. Beside each call it prints what the profile should say of it, for
 * traffic_holds.py, and it checks MPI's answers. */
#pragma once

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define RANKS 3

extern int rank;
extern FILE *expected;

#define CHECK(condition)                                                                                     \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not %s\n", __FILE__, __LINE__, #condition), exit(1)))

/* Makes the call, which should count as that many bytes. */
#define CALL(bytes, name, ...)                                                                               \
    (fprintf(expected, "call MPI_" #name " %d\n", (int)(bytes)), MPI_##name(__VA_ARGS__))

/* With world ranks. */
#define SENT(peer, bytes) fprintf(expected, "sent %d %d %d\n", rank, peer, (int)(bytes))
#define FETCHED(peer, bytes) fprintf(expected, "fetched %d %d %d\n", rank, peer, (int)(bytes))

void collectives(void);
void intergroup_collectives(MPI_Comm inter);
