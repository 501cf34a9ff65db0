/* Makes the raw files of a large job from those of a small one. Each new rank draws its own samples
 * from the call paths of a real rank, so no two are alike.
 *
 *   multiply SPOOL FIRST_RANK COUNT SIZE THREADS VARIANTS REAL_FILE...
 *
 * With VARIANTS above 1, all call paths are repeated that often, each time below another root. */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>

#include "common/util.h"
#include "database/memory.h"
#include "tests/reducer/raw_writer.h"

/* Of each thread: ten seconds at the default rate. */
#define SAMPLES 2000
#define PERIOD (NS_PER_SECOND / RATE_DEFAULT)

struct shape {
    uint32_t size, threads, variants;
};

static uint64_t noise(uint64_t bound)
{
    return (uint64_t)(drand48() * (double)bound);
}

static void accumulate_values(struct raw *real)
{
    for (size_t i = 1; i < real->value_count; i++)
        real->values[i].cpu_time += real->values[i - 1].cpu_time;
}

static uint32_t draw_context(const struct raw *real)
{
    size_t low = 0, high = real->value_count - 1;
    uint64_t drawn = noise(real->values[high].cpu_time);
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (real->values[middle].cpu_time <= drawn)
            low = middle + 1;
        else
            high = middle;
    }
    return real->values[low].context;
}

/* `copies` holds the copy of each real context in this variant, plus one. */
static uint32_t copy_context(struct raw *made, const struct raw *real, uint32_t *copies, uint32_t context,
                             uint32_t variant)
{
    if (!copies[context]) {
        struct raw_context copy = real->contexts[context];
        if (copy.parent != RAW_NO_PARENT)
            copy.parent = copy_context(made, real, copies, copy.parent, variant);
        else if (copy.module < real->module_count)
            copy.address += variant;
        copies[context] = APPEND(made->contexts, made->context_count, copy) + 1;
    }
    return copies[context] - 1;
}

static void draw_samples(struct raw *made, const struct raw *real, const struct shape *shape)
{
    uint32_t *copies = NEW(uint32_t, real->context_count * shape->variants);
    uint32_t *values = NEW(uint32_t, real->context_count * shape->variants); /* of each copy, plus one */
    for (uint32_t thread = 0; thread < shape->threads; thread++) {
        size_t first = made->value_count;
        APPEND(made->threads, made->thread_count,
               (struct raw_thread){SAMPLES, noise(SAMPLES), 1, made->task.rank % 128});
        for (int i = 0; i < SAMPLES; i++) {
            uint32_t variant = noise(shape->variants);
            uint32_t context =
                copy_context(made, real, copies + variant * real->context_count, draw_context(real), variant);
            if (values[context] <= first)
                values[context] =
                    APPEND(made->values, made->value_count, (struct raw_value){context, thread, 0}) + 1;
            made->values[values[context] - 1].cpu_time += PERIOD / 2 + noise(PERIOD);
        }
    }
    free(copies);
    free(values);
}

/* Every thread has all the real tracks. */
static void draw_tracks(struct raw *made, const struct raw *real)
{
    for (uint32_t thread = 0; thread < made->thread_count; thread++)
        for (size_t i = 0; i < real->track_count; i++) {
            struct raw_track track = real->tracks[i];
            track.thread = thread;
            for (size_t bin = 0; bin < RAW_BINS; bin++)
                track.cpu_time[bin] += track.cpu_time[bin] ? noise(PERIOD) : 0;
            APPEND(made->tracks, made->track_count, track);
        }
}

static void make_rank(const char *spool, uint32_t rank, const struct raw *real, const struct shape *shape)
{
    srand48(rank);
    struct raw made = *real;
    made.task = (struct task){"0", rank, shape->size};
    made.rate = RATE_DEFAULT;
    made.start += noise(PERIOD);
    made.end += noise(PERIOD);
    made.max_rss += noise(256) << 12;
    made.contexts = nullptr, made.values = nullptr, made.threads = nullptr;
    made.context_count = made.value_count = made.thread_count = 0;
    draw_samples(&made, real, shape);
    made.tracks = nullptr, made.track_count = 0;
    draw_tracks(&made, real);
    char *path = memory_format("%s/0.%u" RAW_SUFFIX, spool, rank);
    raw_write(&made, path);
    free(path);
    free(made.contexts);
    free(made.values);
    free(made.threads);
    free(made.tracks);
}

int main(int argc, char **argv)
{
    enum { SPOOL = 1, FIRST_RANK, COUNT, SIZE, THREADS, VARIANTS, REAL_FILES };
    if (argc <= REAL_FILES)
        errx(2, "the usage is at the top of multiply.c");
    uint32_t given[REAL_FILES];
    for (int i = FIRST_RANK; i < REAL_FILES; i++)
        given[i] = strtoul(argv[i], nullptr, 10);
    struct shape shape = {given[SIZE], given[THREADS], given[VARIANTS]};
    for (int file = REAL_FILES; file < argc; file++) {
        struct error error;
        struct raw *real = raw_read(AT_FDCWD, argv[file], &error);
        if (!real)
            errx(EXIT_FAILURE, "%s", error.text);
        accumulate_values(real);
        for (uint32_t i = file - REAL_FILES; i < given[COUNT]; i += argc - REAL_FILES)
            make_rank(argv[SPOOL], given[FIRST_RANK] + i, real, &shape);
        raw_free(real);
    }
    return EXIT_SUCCESS;
}
