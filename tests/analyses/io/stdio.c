/* The compiler and the headers change stdio's calls, so most scenes check bytes alone. */
#include <pthread.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "scenes.h"

#define ANY_CALLS (-1)

static volatile int some = 64;

static FILE *opened(const char *name, const char *mode)
{
    FILE *stream = fopen(name, mode);
    HOLDS(stream);
    return stream;
}

static void tell_written(const char *name, long read, long calls)
{
    struct stat status;
    MUST(stat(name, &status));
    tell(name, (struct tally){read, status.st_size, calls});
}

[[gnu::format(printf, 2, 3)]] static void print_list(FILE *stream, const char *format, ...)
{
    va_list list;
    va_start(list);
    vfprintf(stream, format, list);
    va_end(list);
}

static void every_form(void)
{
    FILE *stream = opened("a", "w");
    for (int i = 0; i < 1500; i++) {
        fprintf(stream, "%d %.3f %Lg %s\n", i, i / 7.0, 1.0L, "word");
        print_list(stream, "%*d\n", i % 9, i);
        fputs(i % 2 ? "odd\n" : "even\n", stream);
        fwrite("zero\0zero\n", 5, 2, stream);
        fwrite_unlocked("unlocked\n", 1, 9 + some - 64, stream);
        fputc('x', stream);
        for (int j = 0; j < i % 40; j++)
            putc_unlocked('y', stream);
        if (i % 100 == 99)
            fflush(i % 200 == 99 ? stream : nullptr);
        putc_unlocked('\n', stream);
    }
    fclose(stream);

    stream = opened("a", "r");
    char line[64], *text = nullptr;
    size_t room = 0;
    for (int i = 0; i < 1400; i++) {
        HOLDS(fscanf(stream, "%*d %*f %*g %9s %*d ", line) == 1 && strcmp(line, "word") == 0);
        HOLDS(getline(&text, &room, stream) > 0);
        HOLDS(fgets(line, some, stream) && fread(line, 3, some - 61, stream) == 3);
        HOLDS(ungetc(getc(stream), stream) == 'x');
        while (getc_unlocked(stream) != '\n') {
        }
    }
    free(text);
    long read = ftell(stream);
    /* The last item is cut short. */
    MUST(fseek(stream, -10, SEEK_END));
    HOLDS(fread(line, 4, 5, stream) == 2);
    fclose(stream);
    tell_written("a", read + 10, ANY_CALLS);
}

/* Every buffer looks like the last. */
static void scan_to_end(void)
{
    FILE *stream = opened("a", "w+");
    long calls = 1;
    for (; calls < 10000; calls++)
        fprintf(stream, "%7d\n", some);
    MUST(fseek(stream, 0, SEEK_SET));
    char word[9];
    while (++calls && fscanf(stream, "%8s", word) == 1) {
    }
    long read = ftell(stream);
    fclose(stream);
    tell_written("a", read, calls + 3);
}

/* Nothing is closed or flushed before the end, where the child's copy of the buffer is dropped. */
static void left_open(void)
{
    char byte[2];
    int out = dup(1);
    HOLDS(freopen("a", "w", stdout) && freopen("a", "r", stdin));
    long written = printf("%d\n", some) + puts("text");
    fflush(stdout);
    HOLDS(scanf("%1s", byte) == 1 && getchar_unlocked() == '4');
    for (int i = 0; i < 5000; i++)
        written += putchar_unlocked('z') == 'z';
    if (fork() == 0)
        _exit(0);
    wait(nullptr);
    dprintf(out, "a 2 %ld %d\n", written, ANY_CALLS);
}

static void *print(void *stream)
{
    for (int i = 0; i < 5000; i++) {
        fprintf(stream, "%d\n", i);
        flockfile(stream);
        putc_unlocked('u', stream);
        funlockfile(stream);
        fwrite("abc", 1, 3, stream);
    }
    return nullptr;
}

/* The file can get one byte more: a write that is cancelled as it returns is made again. */
static long handed_over;

static void *flush_until_cancelled(void *stream)
{
    for (;;) {
        handed_over += fputc('c', stream) == 'c';
        fflush(stream);
    }
    return nullptr;
}

static void threads(void)
{
    FILE *stream = opened("a", "w"), *other = opened("cancelled", "w");
    pthread_t started[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&started[i], nullptr, i ? print : flush_until_cancelled, i ? stream : other);
    pthread_cancel(started[0]);
    for (int i = 0; i < 3; i++)
        pthread_join(started[i], nullptr);
    /* It would hang if the cancelled thread had kept the lock. */
    fclose(other);
    fclose(stream);
    tell_written("a", 0, ANY_CALLS);
    tell("cancelled", (struct tally){0, handed_over, ANY_CALLS});
}

static ssize_t write_through(void *fd, const char *bytes, size_t size)
{
    return write(*(int *)fd, bytes, size);
}

static void streams_of_no_file(void)
{
    int fd = create(&(struct tally){}, "a");
    char memory[100];
    FILE *streams[] = {fopencookie(&fd, "w", (cookie_io_functions_t){.write = write_through}),
                       fmemopen(memory, sizeof memory, "w")};
    for (int i = 0; i < 2; i++) {
        fprintf(streams[i], "%d", some);
        fclose(streams[i]);
    }
    tell_written("a", 0, 3);
}

int main(int, char **arguments)
{
    static const struct scene scenes[] = {{"every_form", every_form},
                                          {"scan_to_end", scan_to_end},
                                          {"left_open", left_open},
                                          {"threads", threads},
                                          {"streams_of_no_file", streams_of_no_file},
                                          {}};
    return play(scenes, arguments[1]);
}
