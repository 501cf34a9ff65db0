/* The CPU time of MPI calls that need no partner, in nanoseconds each. Build it with mpicc, and run it on one
 * rank with and without the mpi analysis. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#define ROUNDS 40
#define REPEATS 20000

static MPI_Comm derived;
static MPI_Request pending;
static double in, out;

static void poll_once(void)
{
    int index, done;
    MPI_Testany(1, &pending, &index, &done, MPI_STATUS_IGNORE);
}

static void send_and_receive(void)
{
    MPI_Send(&out, 1, MPI_DOUBLE, 0, 0, derived);
    MPI_Recv(&in, 1, MPI_DOUBLE, 0, 0, derived, MPI_STATUS_IGNORE);
}

static void exchange(void)
{
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 0, derived, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 0, 0, derived, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void reduce(void)
{
    MPI_Allreduce(&out, &in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
}

static double cpu_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void measure(const char *label, void (*operation)(void), int calls)
{
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cpu_nanoseconds();
        for (int i = 0; i < REPEATS; i++)
            operation();
        double each = (cpu_nanoseconds() - start) / REPEATS / calls;
        best = round == 0 || each < best ? each : best;
    }
    printf("%s %.1f\n", label, best);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_dup(MPI_COMM_SELF, &derived);
    measure("MPI_Send+Recv", send_and_receive, 2);
    measure("MPI_Irecv+Isend+Waitall", exchange, 3);
    measure("MPI_Allreduce", reduce, 1);
    MPI_Irecv(&in, 1, MPI_DOUBLE, 0, 1, derived, &pending);
    measure("MPI_Testany", poll_once, 1);
    MPI_Cancel(&pending);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    MPI_Comm_free(&derived);
    return MPI_Finalize();
}
