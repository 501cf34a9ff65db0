/* Uses MPI in the ways that its arguments name. All but `relay` are for one rank. */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SELF MPI_COMM_SELF
#define THREADS 3

/* Each thread's messages have a size of their own, so requests that were mixed up would show. */
static void *exchange(void *argument)
{
    int size = *(int *)argument;
    char out[64] = {}, in[64];
    for (int i = 0; i < 20000; i++) {
        MPI_Request requests[2];
        MPI_Irecv(in, sizeof in, MPI_BYTE, 0, size, SELF, &requests[0]);
        MPI_Isend(out, size, MPI_BYTE, 0, size, SELF, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t started[THREADS];
    int sizes[THREADS] = {1, 10, 50};
    for (int i = 0; i < THREADS; i++)
        pthread_create(&started[i], NULL, exchange, &sizes[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(started[i], NULL);
}

static jmp_buf escape;

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's type
static void jump_out(MPI_Comm *, int *, ...)
{
    longjmp(escape, 1);
}

__attribute__((noinline)) static void from_deeper(void)
{
    volatile char room[4096] = {};
    MPI_Barrier(SELF);
    (void)room[0];
}

static void jump(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(SELF, handler);
    if (!setjmp(escape))
        MPI_Send(NULL, 0, MPI_BYTE, 5, 0, SELF);
    from_deeper();
}

static void die(int)
{
    raise(SIGKILL);
}

static void deadlock(void)
{
    signal(SIGPROF, die);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 300000}, NULL);
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, SELF, MPI_STATUS_IGNORE);
    __asm__("");
}

static void chatter(void)
{
    for (double end = MPI_Wtime() + 0.4, out = 0, in; MPI_Wtime() < end;)
        for (int i = 0; i < 1000; i++)
            MPI_Sendrecv(&out, 1, MPI_DOUBLE, 0, 0, &in, 1, MPI_DOUBLE, 0, 0, SELF, MPI_STATUS_IGNORE);
}

__attribute__((noinline)) static void branch(int depth)
{
    if (depth == 0) {
        MPI_Barrier(SELF);
    } else {
        branch(depth - 1);
        branch(depth - 1);
    }
    __asm__("");
}

static void many_paths(void)
{
    branch(12);
}

/* Rank 0 is late, and makes each of the others late for the next. */
static void relay(void)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank == 0)
        usleep(500000);
    else
        MPI_Recv(NULL, 0, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank + 1 < size)
        MPI_Send(NULL, 0, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
}

/* The requests are made in a pause, and started once in it and twice after it. */
static void paused(void)
{
    char out[10] = {}, in[20];
    MPI_Request requests[2];
    MPI_Pcontrol(0);
    MPI_Recv_init(in, sizeof in, MPI_BYTE, 0, 0, SELF, &requests[0]);
    MPI_Send_init(out, sizeof out, MPI_BYTE, 0, 0, SELF, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Startall
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Pcontrol(1);
    }
}

static void polls(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (int i = 0, found; i < 8000000; i++)
        MPI_Iprobe(0, 0, SELF, &found, MPI_STATUS_IGNORE);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    printf("%f\n", (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9);
}

static MPI_Request pending;
static volatile int completed;

__attribute__((noinline)) static void test_pending(void)
{
    int index, done;
    MPI_Testany(1, &pending, &index, &done, MPI_STATUS_IGNORE);
    completed += done;
}

/* The two have frames of one size, so only a return address tells their polls apart. */
__attribute__((noinline)) static void poll_often(void)
{
    test_pending();
    completed += 0;
}

__attribute__((noinline)) static void poll_seldom(void)
{
    test_pending();
    completed *= 1;
}

static void polls_in_turn(void)
{
    for (int round = 0, in; round < 100; round++) {
        MPI_Irecv(&in, 1, MPI_INT, 0, 0, SELF, &pending);
        for (int i = 0; i < 3000; i++)
            (i % 3 ? poll_often : poll_seldom)();
        MPI_Send(&round, 1, MPI_INT, 0, 0, SELF);
        poll_often();
    }
    printf("%d\n", completed);
}

/* As mpi4py does, to run on an MPI older than its header. */
int MPI_Allreduce_c(const void *, void *, MPI_Count, MPI_Datatype, MPI_Op, MPI_Comm) __attribute__((weak));

static void newer_if_there(void)
{
    int out = 7, in = 0;
    if (MPI_Allreduce_c)
        MPI_Allreduce_c(&out, &in, 1, MPI_INT, MPI_SUM, SELF);
    else
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, SELF);
    printf("%d\n", in);
}

int main(int argc, char **argv)
{
#define ROW(name)                                                                                            \
    {                                                                                                        \
        #name, name                                                                                          \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } ways[] = {ROW(threads), ROW(jump),  ROW(deadlock),   ROW(chatter),        ROW(polls),
                ROW(paused),  ROW(relay), ROW(many_paths), ROW(newer_if_there), ROW(polls_in_turn)};
    int level;
    MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE,
                    &level);
    for (int i = 1; i < argc; i++)
        for (size_t way = 0; way < sizeof ways / sizeof *ways; way++)
            if (!strcmp(argv[i], ways[way].name))
                ways[way].run();
    return MPI_Finalize();
}
