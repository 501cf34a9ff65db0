/* Writes a made-up profile of any size, in a second or so.
 *
 *   make_profile [--analyses] OUTPUT STEPS RANKS FUNCTIONS POINTS VALUES BINS TEXT
 *
 * Each rank has VALUES values, besides one in the first function, where the rank at seven ninths takes three
 * times as long as the others. TEXT is part of every name and source line. The first points form one chain.
 * --analyses adds what made_up.h describes to every step but the third, and needs four ranks.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/util.h"
#include "database/builder.h"
#include "database/memory.h"
#include "database/writer.h"
#include "tests/viewer/made_up.h"

#define START (UINT64_C(1) << 60)
#define PLAIN_STEP 2
#define BIN_SHIFT 28
#define BINS_MAX 120
#define CHAIN_DEPTH 500
#define RANKS_PER_NODE 128
#define LINES_PER_FUNCTION 3
#define FUNCTIONS_PER_FILE 50

static struct {
    uint32_t steps, ranks, functions, points, values, bins;
    const char *text;
} shape;

static struct builder builder;
static struct profile *const profile = &builder.profile;

static const char *named(const char *kind, uint32_t number)
{
    char *text = memory_format("%s%05u%s", kind, number, shape.text);
    const char *kept = pool_text(&builder.texts, text);
    free(text);
    return kept;
}

static void add_function(uint32_t module, uint32_t number)
{
    const char *file = named("/private/file", number / FUNCTIONS_PER_FILE);
    uint32_t first = 1 + number % FUNCTIONS_PER_FILE * LINES_PER_FUNCTION;
    uint32_t function = builder_function(
        &builder, (struct profile_function){named("f", number), file, first, .module = module});
    for (uint32_t line = first; line < first + LINES_PER_FUNCTION; line++) {
        uint32_t site = builder_site(&builder, (struct profile_site){file, line, function, PROFILE_NONE});
        uint32_t location = builder_location(&builder, module, site);
        profile->locations[location].site = site;
        profile->locations[location].naming = NAMING_DEBUG;
        APPEND(profile->sources, profile->source_count,
               (struct profile_source){file, named("secret", line), line});
    }
}

static void add_code(void)
{
    builder_add_cpu_time(&builder);
    uint32_t module = builder_module(
        &builder, (struct profile_module){.path = named("/private/program", 0), .naming = NAMING_DEBUG});
    for (uint32_t i = 0; i < shape.functions; i++)
        add_function(module, i);
    builder_point(&builder, PROFILE_NONE, module, 0);
    while (profile->point_count < shape.points) {
        uint32_t count = profile->point_count;
        uint32_t parent =
            count < MIN(CHAIN_DEPTH, shape.points / 10) ? count - 1 : random() % count * (random() % 2);
        builder_point(&builder, parent, module, random() % profile->location_count);
    }
    builder_add_contexts(&builder);
}

static void add_job(void)
{
    const char *text = named("private", 0);
    profile->job = (struct profile_job){.id = "7",
                                        .name = text,
                                        .user = text,
                                        .command = text,
                                        .profile = text,
                                        .scheduler = "slurm",
                                        .ending = named("ended", 0)};
    APPEND(profile->notes, profile->note_count, (struct profile_note){"", named("note", 0)});
    for (uint32_t i = 0; i < howmany(shape.ranks, RANKS_PER_NODE); i++)
        APPEND(profile->nodes, profile->node_count,
               (struct profile_node){named("n", i), .cpu_model = named("cpu", 0)});
    for (uint32_t step = 0; step < shape.steps; step++) {
        APPEND(profile->steps, profile->step_count,
               (struct profile_step){named("s", step), .name = named("s", step), .size = shape.ranks,
                                     .program = profile->modules->path, .first_rank = step * shape.ranks,
                                     .rank_count = shape.ranks, .start = START,
                                     .end = START + ((uint64_t)BINS_MAX << BIN_SHIFT)});
        for (uint32_t rank = 0; rank < shape.ranks; rank++)
            APPEND(profile->ranks, profile->rank_count,
                   (struct profile_rank){step, rank / RANKS_PER_NODE, rank, .rate = 200,
                                         .program = profile->modules->path, .start = START,
                                         .end = profile->steps[step].end, .max_rss = 1 << 30,
                                         .working_threads = 1, .finished = true});
    }
}

static struct profile_details measure(struct profile_rank *rank, struct profile_value *values)
{
    static struct profile_thread thread;
    static struct profile_bin bins[2 * BINS_MAX];
    uint32_t stride = (shape.points - 1) / shape.values;
    values[0] =
        (struct profile_value){.amount = (rank->rank == shape.ranks * 7 / 9 ? 3 : 1) * 5 * NS_PER_SECOND};
    rank->cpu_time = values[0].amount;
    for (uint32_t i = 1; i <= shape.values; i++) {
        uint64_t amount = 1 + random() % (20 * NS_PER_SECOND / shape.values) / (1 + rank->step);
        values[i] = (struct profile_value){.point = i * stride - rank->rank % stride, .amount = amount};
        rank->cpu_time += amount;
    }
    rank->activity_time[ACTIVITY_COMPUTE] = rank->cpu_time;
    rank->samples = rank->cpu_time * rank->rate / NS_PER_SECOND;
    profile->steps[rank->step].cpu_time += (double)rank->cpu_time;
    thread = (struct profile_thread){rank->cpu_time, rank->samples, .activity_time = {rank->cpu_time}};
    /* A wave of MPI that runs across the ranks. */
    for (uint32_t i = 0; i < shape.bins; i++) {
        uint64_t mpi = 1 + ((UINT64_C(1) << BIN_SHIFT) - 2) * ((i + 40 * rank->rank / shape.ranks) % 30) / 30;
        uint64_t start = START + ((uint64_t)i << BIN_SHIFT);
        bins[i] = (struct profile_bin){start, (UINT64_C(1) << BIN_SHIFT) - mpi, BIN_SHIFT,
                                       .activity = ACTIVITY_COMPUTE};
        bins[shape.bins + i] = (struct profile_bin){start, mpi, BIN_SHIFT, .activity = ACTIVITY_MPI};
    }
    return (struct profile_details){.value_count = shape.values + 1,
                                    .thread_count = 1,
                                    .bin_count = 2 * shape.bins,
                                    .values = values,
                                    .threads = &thread,
                                    .bins = bins};
}

int main(int argc, char **argv)
{
    uint32_t *const numbers[] = {&shape.steps,  &shape.ranks,  &shape.functions,
                                 &shape.points, &shape.values, &shape.bins};
    bool analysed = argc > 1 && strcmp(argv[1], "--analyses") == 0;
    argc -= analysed;
    argv += analysed;
    if (argc != 3 + ARRAY_SIZE(numbers))
        errx(2, "the usage is at the top of make_profile.c");
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        *numbers[i] = strtoul(argv[2 + i], nullptr, 10);
    shape.text = argv[argc - 1];
    if (shape.bins > BINS_MAX || !shape.values || shape.values >= shape.points)
        errx(2, "BINS may be %d at most, and VALUES must be from 1 to less than POINTS", BINS_MAX);
    add_code();
    add_job();
    if (analysed)
        made_up_declare(&builder, shape.text);

    struct error error;
    struct writer *writer = writer_begin(argv[1], &error);
    if (!writer)
        errx(EXIT_FAILURE, "%s", error.text);
    writer_add_statistics(writer, profile);
    struct profile_value *values = NEW(struct profile_value, shape.values + 1 + MADE_UP_VALUES);
    for (size_t i = 0; i < profile->rank_count; i++) {
        struct profile_details details = measure(&profile->ranks[i], values);
        if (analysed && profile->ranks[i].step != PLAIN_STEP)
            made_up_measure(profile, &profile->ranks[i], &details);
        if (writer_add_rank(writer, &profile->ranks[i], &details, &error) < 0)
            errx(EXIT_FAILURE, "%s", error.text);
    }
    free(values);
    if (writer_commit(writer, profile, &error) < 0)
        errx(EXIT_FAILURE, "%s", error.text);
    return EXIT_SUCCESS;
}
