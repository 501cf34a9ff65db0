/* Waits for a file's lock, which another thread gives up later, and prints for how many seconds. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static int holder;

static void *unlock_later(void *)
{
    usleep(400'000);
    flock(holder, LOCK_UN);
    return nullptr;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool wait_for_lock(int fd)
{
    double start = now();
    return flock(fd, LOCK_EX) == 0 && printf("%f\n", now() - start) > 0;
}

int main(void)
{
    holder = open("lock", O_CREAT | O_RDWR, 0600);
    int waiter = open("lock", O_RDWR);
    pthread_t thread;
    return holder < 0 || waiter < 0 || flock(holder, LOCK_EX) != 0 ||
           pthread_create(&thread, nullptr, unlock_later, nullptr) != 0 || !wait_for_lock(waiter);
}
