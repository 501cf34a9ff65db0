#include <aio.h>
#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "collector/sys.h"
#include "scenes.h"

static char data[5000];
/* With _FORTIFY_SOURCE, a size that is not known calls the _chk forms. */
static volatile size_t some = 100;

static void data_calls(void)
{
    struct tally a = {}, b = {};
    struct iovec parts[] = {{data, 10}, {data, 2000}};
    int fd = create(&a, "a"), copy = create(&b, "b");
    WROTE(a, write(fd, data, sizeof data));
    WROTE(a, pwrite(fd, data, 7, 3));
    WROTE(a, writev(fd, parts, 2));
    WROTE(a, pwritev(fd, parts, 2, 1));
    WROTE(a, pwritev2(fd, parts, 1, 1, 0));
    WROTE(a, dprintf(fd, "%d %s %f", fd, "text", 1.5));
    CALL(a, fsync(fd));
    CALL(a, lseek(fd, 0, SEEK_SET));
    READ(a, read(fd, data, some));
    READ(a, pread(fd, data, some, 1));
    READ(a, pread(fd, data, sizeof data, 6000));
    READ(a, readv(fd, parts, 2));
    READ(a, preadv(fd, parts, 2, 5));
    READ(a, preadv2(fd, parts, 2, 5, 0));
    a.read += CALL(b, sendfile(copy, fd, &(off_t){}, 3000));
    a.read += CALL(b, copy_file_range(fd, &(off_t){}, copy, nullptr, 1234, 0));
    b.written = CALL(b, lseek(copy, 0, SEEK_CUR));
    HOLDS(pwrite(fd, data, 1, -1) < 0 && errno == EINVAL && ++a.calls);
    CALL(a, close(fd));
    tell("a", a);
    tell("b", b);
}

static long finish(struct tally *tally, struct aiocb *request)
{
    CALL(*tally, aio_suspend((const struct aiocb *[]){request}, 1, nullptr));
    return MUST(aio_return(request));
}

static void asynchronous(void)
{
    struct tally a = {};
    struct aiocb request = {.aio_fildes = create(&a, "a"), .aio_buf = data, .aio_nbytes = 3000};
    CALL(a, aio_write(&request));
    a.written += finish(&a, &request);
    request.aio_offset = 2500;
    CALL(a, aio_read(&request));
    a.read += finish(&a, &request);
    request.aio_lio_opcode = LIO_WRITE;
    CALL(a, lio_listio(LIO_WAIT, (struct aiocb *[]){nullptr, &request}, 2, nullptr));
    a.written += MUST(aio_return(&request));
    tell("a", a);
}

#ifdef __x86_64__
#define STAT_VERSION "GLIBC_2.2.5"
#else
#define STAT_VERSION "GLIBC_2.17"
#endif
int old_stat(int version, const char *path, struct stat *status);
__asm__(".symver old_stat, __xstat@" STAT_VERSION);

static void names(void)
{
    struct tally a = {}, folder = {}, inner = {}, missing = {.calls = 2};
    struct stat status;
    CALL(folder, mkdir("sub", 0700));
    int fd = create(&a, "a"), sub = (int)CALL(folder, open("sub", O_RDONLY));
    MUST(chdir("sub"));
    WROTE(a, write(fd, data, 10));
    CALL(a, stat("../a", &status));
    CALL(a, old_stat(0, ".././/a", &status));
    CALL(a, fstat(fd, &status));
    CALL(a, statx(fd, "", AT_EMPTY_PATH, 0, &(struct statx){}));
    WROTE(inner, write(create(&inner, "a"), data, 20));
    CALL(folder, lstat(".", &status));
    MUST(chdir("/"));
    WROTE(inner, write((int)CALL(inner, openat(sub, "a", O_WRONLY)), data, 30));
    CALL(inner, faccessat(sub, "a", R_OK, 0));
    CALL(inner, unlinkat(sub, "a", 0));
    HOLDS(fstatat(sub, "none", &status, 0) < 0 && openat(sub, "none", O_RDONLY) < 0 && errno == ENOENT);
    HOLDS(access((char *)some, R_OK) < 0 && errno == EFAULT);
    DIR *listing = fdopendir(sub);
    HOLDS(listing);
    while (++folder.calls && readdir(listing)) {
    }
    CALL(folder, closedir(listing));
    tell("a", a);
    tell("sub/", folder);
    tell("sub/a", inner);
    tell("sub/none", missing);
}

static void duplicates(void)
{
    struct tally a = {}, b = {}, c = {};
    int fd = create(&a, "a"), other = create(&b, "b");
    WROTE(a, write(dup(fd), data, 1));
    WROTE(a, write(fcntl(fd, F_DUPFD, 700), data, 2));
    /* One call path writes to each file in turn, under one number. */
    struct tally *tallies[] = {&b, &a, &c, nullptr};
    for (volatile int i = 0; i < 4; i++) {
        struct tally unseen = {};
        WROTE(*(tallies[i] ?: &unseen), write(other, data, 10 << i));
        if (i == 0)
            MUST(dup2(fd, other));
        else if (syscall(SYS_close, other) == 0 && i == 1)
            HOLDS(syscall(SYS_openat, AT_FDCWD, "c", O_WRONLY | O_CREAT, 0600) == other);
        else
            HOLDS(open("/dev/null", O_WRONLY) == other);
    }
    /* No wrapper can see these. */
    SYS(close, fd);
    HOLDS(SYS(openat, AT_FDCWD, "b", O_WRONLY) == fd);
    usleep(2000);
    WROTE(b, write(fd, data, 1000));
    tell("a", a);
    tell("b", b);
    tell("c", c);
}

/* Standard input and output are files that the shell opened. */
static void child(void)
{
    HOLDS(write(1, data, MUST(read(0, data, sizeof data))) > 0);
}

static void processes(void)
{
    struct tally a = {}, b = {};
    int fd = create(&a, "a"), other = create(&b, "b");
    WROTE(a, write(fd, data, 100));
    if (fork() == 0)
        _exit(write(fd, data, 20) != 20);
    wait(nullptr);
    CALL(a, lseek(fd, 0, SEEK_SET));
    /* NOLINTBEGIN(clang-analyzer-*,bugprone-unsafe-functions): what shells do after vfork */
    if (vfork() == 0) {
        dup2(fd, 0);
        dup2(other, 1);
        dup2(other, fd);
        if (write(fd, data, 3) == 3)
            execl("/proc/self/exe", "posix", "child", nullptr);
        _exit(1);
    }
    /* NOLINTEND(clang-analyzer-*,bugprone-unsafe-functions) */
    wait(nullptr);
    CALL(a, write(fd, data, 4));
    a.written = CALL(a, lseek(fd, 0, SEEK_END));
    b.written = CALL(b, lseek(other, 0, SEEK_END));
    tell("a", (struct tally){b.written - 3, a.written, a.calls + 2});
    tell("b", (struct tally){0, b.written, b.calls + 2});
}

static void *append(void *fd)
{
    for (int i = 0; i < 2000; i++)
        MUST(write(*(int *)fd, data, 3));
    return nullptr;
}

static void killed_threads(void)
{
    struct tally a = {};
    int fd = create(&a, "a");
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], nullptr, append, &fd);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], nullptr);
    a.written = CALL(a, lseek(fd, 0, SEEK_END));
    a.calls += a.written / 3;
    tell("a", a);
    raise(SIGKILL);
}

static void no_files(void)
{
    int ends[2], pair[2];
    MUST(pipe(ends));
    MUST(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    int event = eventfd(0, 0), memory = memfd_create("m", 0), null = open("/dev/null", O_WRONLY);
    for (int i = 0; i < 3000; i++) {
        uint64_t word = 1;
        HOLDS(write(ends[1], data, 1) == 1 && read(ends[0], data, 1) == 1);
        HOLDS(write(pair[1], data, 1) == 1 && read(pair[0], data, 1) == 1);
        HOLDS(write(event, &word, 8) == 8 && read(event, &word, 8) == 8);
        HOLDS(write(memory, data, 1) == 1 && write(null, data, 1) == 1);
        int fd = (int)MUST(open("/proc/self/statm", O_RDONLY));
        HOLDS(read(fd, data, 10) > 0 && close(fd) == 0 && access("/sys/kernel", F_OK) == 0);
    }
}

int main(int, char **arguments)
{
    static const struct scene scenes[] = {{"data_calls", data_calls},
                                          {"asynchronous", asynchronous},
                                          {"names", names},
                                          {"duplicates", duplicates},
                                          {"child", child},
                                          {"processes", processes},
                                          {"killed_threads", killed_threads},
                                          {"no_files", no_files},
                                          {}};
    return play(scenes, arguments[1]);
}
