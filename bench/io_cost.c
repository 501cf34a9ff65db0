/* Prints the nanoseconds of thread CPU time that small I/O calls take, on a file in the working directory. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 100
#define CALLS 2000

static char path[] = "io_cost.XXXXXX";
static int fd;
static FILE *stream;

static bool small_write(void)
{
    return write(fd, "01234567", 8) == 8;
}

static bool small_fwrite(void)
{
    return fwrite("01234567", 8, 1, stream) == 1;
}

static bool number_fprintf(void)
{
    return fprintf(stream, "%d\n", fd) > 0;
}

static bool open_and_close(void)
{
    return close(open(path, O_RDONLY)) == 0;
}

static bool path_stat(void)
{
    return stat(path, &(struct stat){}) == 0;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static bool measure(const char *label, bool (*call)(void))
{
    double best = 1e18;
    for (int round = 0; round < ROUNDS; round++) {
        if (fseek(stream, 0, SEEK_SET) < 0 || lseek(fd, 0, SEEK_SET) < 0)
            return false;
        double start = now();
        for (int i = 0; i < CALLS; i++)
            if (!call())
                return false;
        double each = (now() - start) / CALLS;
        best = each < best ? each : best;
    }
    return printf("%s %.1f\n", label, best) > 0;
}

int main(void)
{
    fd = mkstemp(path);
    stream = fd < 0 ? nullptr : fdopen(fd, "w");
    bool worked = stream && measure("write", small_write) && measure("fwrite", small_fwrite) &&
                  measure("fprintf", number_fprintf) && measure("open+close", open_and_close) &&
                  measure("stat", path_stat);
    if (!worked)
        perror(path);
    unlink(path);
    return !worked;
}
