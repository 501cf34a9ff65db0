/* everything NAME WRITES: gives each analysis something to show. NAME is that of a file and of a region.
 *
 * In each of ROUNDS rounds, a rank sends the next one a small message and a large one, which grows with the
 * sender's rank. Rank 0 sleeps first, and writes WRITES records at the end. */
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "include/rankprof.h"

#define ROUNDS 10
#define SMALL 8
#define LARGE 65536
#define RECORD 100
#define BLOCK (2 << 20)

static void spin(double seconds)
{
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int i = 0; i < 20000; i++)
            ;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((double)(now.tv_sec - start.tv_sec) + 1e-9 * (double)(now.tv_nsec - start.tv_nsec) < seconds);
}

static void solve(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
#pragma omp parallel for num_threads(2)
    for (int part = 1; part <= 2; part++) {
        pthread_mutex_lock(&lock);
        usleep(2000);
        pthread_mutex_unlock(&lock);
        spin(0.004 * part);
    }
}

static char *grow(void)
{
    char *block = malloc(BLOCK);
    if (!block)
        abort();
    return memset(block, 1, BLOCK);
}

static void exchange(char *block, int bytes, int rank, int size)
{
    MPI_Sendrecv(block, bytes, MPI_CHAR, (rank + 1) % size, 0, block + BLOCK / 2, BLOCK / 2, MPI_CHAR,
                 (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void save(const char *name, long writes)
{
    static const char record[RECORD];
    int file = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (long i = 0; i < writes; i++)
        if (write(file, record, RECORD) != RECORD)
            abort();
    close(file);
}

int main(int argc, char **argv)
{
    int rank, size, level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0)
            usleep(20000);
        char *block = grow();
        rankprof_region_begin(argv[1]);
        solve();
        rankprof_region_end(argv[1]);
        exchange(block, SMALL, rank, size);
        exchange(block, LARGE * (rank + 1), rank, size);
    }
    if (rank == 0)
        save(argv[1], strtol(argv[2], NULL, 10));
    MPI_Finalize();
    return 0;
}
