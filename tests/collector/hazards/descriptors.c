/* Programs that own their descriptor table. */
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "tests/collector/hazards/hazards.h"

HAZARD(descriptor_numbers)
{
    marked_work(MARKED_MS);
    for (int fd = 0; fd < 2048; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf("%d is open\n", fd);
}

/* The file takes standard error's number, and all others, and must stay empty. */
HAZARD(descriptors_closed_and_reused)
{
    marked_work(MARKED_MS / 2.0);
    for (int fd = 2; fd < 2048; fd++)
        close(fd);
    CHECK(open(".", O_TMPFILE | O_RDWR, 0600) == 2);
    for (int fd = 3; fd < 64; fd++)
        CHECK(dup(2) == fd);
    marked_work(MARKED_MS / 2.0);
    struct stat status = {};
    for (int fd = 2; fd < 64; fd++)
        CHECK(fstat(fd, &status) == 0 && status.st_size == 0);
}

enum { THREADS = 20, DESCRIPTORS = 16 };
static pthread_barrier_t all_working;

static void *work_then_open(void *index)
{
    marked_work((double)MARKED_MS / THREADS);
    pthread_barrier_wait(&all_working);
    if (!index) {
        int opened = 0;
        while (dup(1) >= 0)
            opened++;
        printf("opened %d\n", opened);
    }
    pthread_barrier_wait(&all_working);
    return nullptr;
}

HAZARD(more_threads_than_descriptors)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}) == 0);
    pthread_barrier_init(&all_working, nullptr, THREADS);
    in_threads(THREADS, work_then_open, nullptr);
}
