/* Two ranks, of which rank 1 is late for each kind of call in turn. They share the machine's clock, so rank 0
 * can print how long it really had to wait in each function of this program. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define MEBIBYTE (1 << 20)
#define LARGE (32 * MEBIBYTE)
#define ROUNDS_MAX 16
#define OWN __attribute__((noinline)) static

static int rank;
static char *buffer;

OWN void receive(int size)
{
    if (rank)
        MPI_Send(buffer, size, MPI_BYTE, 0, 0, WORLD);
    else
        MPI_Recv(buffer, size, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    __asm__(""); /* keeps the frame */
}

OWN void wait_for_one(int size)
{
    MPI_Request request;
    if (rank)
        MPI_Isend(buffer, size, MPI_BYTE, 0, 0, WORLD, &request);
    else
        MPI_Irecv(buffer, size, MPI_BYTE, 1, 0, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

OWN void wait_for_all(int size)
{
    MPI_Request requests[2];
    MPI_Irecv(buffer + LARGE, size, MPI_BYTE, !rank, 0, WORLD, &requests[0]);
    MPI_Isend(buffer, size, MPI_BYTE, !rank, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

OWN void synchronous_send(int size)
{
    if (rank)
        MPI_Recv(buffer, size, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Ssend(buffer, size, MPI_BYTE, 1, 0, WORLD);
    __asm__("");
}

OWN void barrier(int)
{
    MPI_Barrier(WORLD);
    __asm__("");
}

OWN void allreduce(int size)
{
    MPI_Allreduce(MPI_IN_PLACE, buffer, size / 4, MPI_INT, MPI_BOR, WORLD);
    __asm__("");
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Prints: the name, the time until rank 1 came, and the time in all. Rank 1 is late in every `period`th
 * round. */
static void run(const char *name, void (*meet)(int), int size, int rounds, int period, int delay)
{
    double came[2][ROUNDS_MAX], waited = 0, took = 0;
    for (int i = 0; i < rounds; i++) {
        MPI_Sendrecv(NULL, 0, MPI_BYTE, !rank, 1, NULL, 0, MPI_BYTE, !rank, 1, WORLD, MPI_STATUS_IGNORE);
        if (rank && delay && i % period == period - 1)
            usleep(1000 * delay);
        came[rank][i] = now();
        meet(size);
        took += now() - came[rank][i];
    }
    MPI_Bcast(came[1], rounds, MPI_DOUBLE, 1, WORLD);
    for (int i = 0; !rank && i < rounds; i++)
        waited += came[1][i] > came[0][i] ? came[1][i] - came[0][i] : 0;
    if (!rank)
        printf("%s %f %f\n", name, waited, took);
}

/* Each argument is NAME,BYTES,ROUNDS,PERIOD,MILLISECONDS. */
int main(int argc, char **argv)
{
#define ROW(name)                                                                                            \
    {                                                                                                        \
        #name, name                                                                                          \
    }
    static const struct {
        const char *name;
        void (*meet)(int);
    } ways[] = {ROW(receive),          ROW(wait_for_one), ROW(wait_for_all),
                ROW(synchronous_send), ROW(barrier),      ROW(allreduce)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    buffer = calloc(2, LARGE);
    for (int i = 1; i < argc; i++) {
        const char *name = strsep(&argv[i], ",");
        int numbers[4];
        for (int n = 0; n < 4; n++)
            numbers[n] = (int)strtol(strsep(&argv[i], ","), NULL, 10);
        for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
            if (!strcmp(name, ways[way].name))
                run(name, ways[way].meet, numbers[0], numbers[1], numbers[2], numbers[3]);
    }
    return MPI_Finalize();
}
