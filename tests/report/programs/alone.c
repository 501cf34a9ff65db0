/* One thread, with the habit that its argument names. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/collector/burn.h"

#define FOR(milliseconds)                                                                                    \
    for (double until = thread_milliseconds() + (milliseconds); thread_milliseconds() < until;)

static DISTINCT void leaf(int milliseconds)
{
    BURN(milliseconds); /* the hot line */
}

static DISTINCT void direct(void)
{
    leaf(300);
    NO_TAIL_CALL();
}

static DISTINCT void descend(int depth)
{
    leaf(25);
    if (depth > 1)
        descend(depth - 1);
    NO_TAIL_CALL();
}

static DISTINCT void write_bytes(void)
{
    int fd = open("bytes.out", O_WRONLY | O_CREAT, 0600);
    FOR(400)
    for (int i = 0; i < 20000; i++)
        if (pwrite(fd, "x", 1, i) != 1)
            exit(EXIT_FAILURE);
    close(fd);
}

static DISTINCT void format_numbers(void)
{
    char text[64];
    FOR(400)
    for (int i = 0; i < 20000; i++)
        snprintf(text, sizeof text, "%2$f %1$d", i, i / 7.0);
}

static DISTINCT void fault_pages(void)
{
    size_t size = 32 << 20;
    FOR(600)
    {
        char *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (size_t at = 0; at < size; at += 4096)
            ((volatile char *)pages)[at] = 1;
        munmap(pages, size);
    }
}

static DISTINCT void hoard(void)
{
    size_t size = 90 << 20;
    char *pages =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    munmap(pages, size);
}

static DISTINCT int compare_slowly(const void *left, const void *right)
{
    BURN(1);
    return *(const char *)left - *(const char *)right;
}

static DISTINCT void sort_letters(void)
{
    char letters[] = "the quick brown fox jumps over the lazy dog, and then does it once more";
    qsort(letters, sizeof letters, 1, compare_slowly);
}

int main(int argc, char **argv)
{
    const char *habit = argc > 1 ? argv[1] : "";
    if (!strcmp(habit, "io")) {
        write_bytes();
    } else if (!strcmp(habit, "format")) {
        format_numbers();
    } else if (!strcmp(habit, "faults")) {
        fault_pages();
    } else if (!strcmp(habit, "callback")) {
        sort_letters();
    } else if (!strcmp(habit, "hoard")) {
        hoard();
    } else if (!strcmp(habit, "long")) {
        direct();
        direct();
        descend(8);
    } else if (!strcmp(habit, "sleep")) {
        leaf(20);
        usleep(1500000);
    } else {
        direct();
        descend(4);
    }
    return 0;
}
