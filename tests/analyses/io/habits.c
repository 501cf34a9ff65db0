/* Ways of doing I/O, most of them bad. */
#include <sys/stat.h>
#include <time.h>

#include "scenes.h"

#define APART [[gnu::noinline]] static

static char data[1 << 20];

static bool has_worked_for(double seconds)
{
    return (double)clock() / CLOCKS_PER_SEC > seconds;
}

/* Each goes on for a time, so that it outweighs the program's start on any machine. */
#define A_WHILE for (int round = 0; round % 2000 || !has_worked_for(0.06); round++)

APART void write_bytes(void)
{
    int fd = create(&(struct tally){}, "bytes.dat");
    A_WHILE MUST(write(fd, data, 1));
}

APART void flush_lines(void)
{
    FILE *stream = fopen("lines.log", "w");
    HOLDS(stream);
    A_WHILE HOLDS(fputs("line\n", stream) >= 0 && fflush(stream) == 0);
    fclose(stream);
}

APART void buffer_lines(void)
{
    FILE *stream = fopen("lines.log", "w");
    HOLDS(stream);
    A_WHILE fprintf(stream, "%g\n", round / 3.0);
    fclose(stream);
}

APART void read_words(void)
{
    int fd = create(&(struct tally){}, "words.dat");
    MUST(write(fd, data, 100));
    A_WHILE MUST(pread(fd, data, 8, 0));
}

APART void poll_flag(void)
{
    A_WHILE HOLDS(stat("done.flag", &(struct stat){}) < 0);
}

/* One file has the most calls, and many others come before the slow one, on its line. */
APART void checkpoint(void)
{
    int quick = create(&(struct tally){}, "quick.dat"), fd = -1;
    for (int i = 0; i < 500; i++)
        MUST(pwrite(quick, data, 1024, 0));
    for (volatile int i = 0; i <= 26 || !has_worked_for(0.1); i++) {
        if (i <= 26)
            fd = create(&(struct tally){}, i < 26 ? (char[]){(char)('a' + i), '\0'} : "checkpoint.dat");
        MUST(pwrite(fd, data, i < 26 ? 1024 : sizeof data, 0));
    }
}

static void write_file(struct tally *tally, const char *name, size_t size)
{
    int fd = (int)CALL(*tally, open(name, O_WRONLY | O_CREAT | O_APPEND, 0600));
    WROTE(*tally, write(fd, data, size));
    CALL(*tally, close(fd));
}

/* Most names are only looked up, which is the quickest way to meet many. */
static void many_files(void)
{
    struct tally all = {}, large = {}, appended = {};
    for (long i = 0; i < atol(getenv("FILES") ?: "0"); i++) { /* NOLINT(bugprone-unchecked-*) */
        char name[64];
        if (i % 20 == 0) {
            snprintf(name, sizeof name, "part-%ld.dat", i);
            write_file(&all, name, 10);
            CALL(all, unlink(name));
        } else {
            snprintf(name, sizeof name, i % 2 ? "%lx/x" : "none/%lx", i * 0x9e3779b9);
            HOLDS(access(name, F_OK) < 0 && ++all.calls);
        }
    }
    write_file(&large, "part-1.dat", sizeof data);
    for (int i = 0; i < 300; i++)
        write_file(&appended, "part-2.dat", 5);
    tell("part-1.dat", large);
    tell("part-2.dat", appended);
    tell("*", (struct tally){0, all.written + large.written + appended.written,
                             all.calls + large.calls + appended.calls});
}

int main(int, char **arguments)
{
    static const struct scene scenes[] = {{"write_bytes", write_bytes},   {"flush_lines", flush_lines},
                                          {"buffer_lines", buffer_lines}, {"read_words", read_words},
                                          {"poll_flag", poll_flag},       {"checkpoint", checkpoint},
                                          {"many_files", many_files},     {}};
    return play(scenes, arguments[1]);
}
