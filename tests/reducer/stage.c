/* Runs one stage of the reducer or the database alone, with no job around it.
 *
 *   stage [-r RANKS] [-j ID] [-e ENDING] [-t RECORDED] fold SPOOL HOST OUTPUT
 *   stage [-m MISSING_NODE] [-n] merge OUTPUT INPUT...       -n keeps no source
 *   stage [-r RANKS] [-T THREADS] [-o] tally PROFILE STEP    -o is over threads
 *   stage read PROFILE                                       all of it; prints the CPU time found */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "database/tally.h"
#include "reducer/reducer.h"

static struct error error;

static void check(bool succeeded)
{
    if (!succeeded)
        errx(EXIT_FAILURE, "%s", error.text);
}

static void print_warning(void *, const char *message)
{
    warnx("%s", message);
}

static struct profile *open_profile(const char *path)
{
    struct profile *profile = profile_open(path, &error);
    check(profile);
    return profile;
}

static void print_statistic(const struct statistic *of)
{
    printf(" %.17g %.17g %.17g %.17g %" PRIu64 " %" PRIu64 " %u %u %u %u", of->sum, of->mean, of->stddev,
           of->cv, of->min, of->max, of->min_rank, of->max_rank, of->min_thread, of->max_thread);
}

static void print_tallies(const char *table, struct tally *tallies, size_t count)
{
    check(tallies);
    for (size_t i = 0; i < count; i++) {
        if (tallies[i].inclusive.sum == 0)
            continue;
        printf("%s %zu", table, i);
        print_statistic(&tallies[i].exclusive);
        print_statistic(&tallies[i].inclusive);
        putchar('\n');
    }
    free(tallies);
}

static void tally(const char *path, const struct selection *selection)
{
    struct profile *profile = open_profile(path);
    print_tallies("functions", tally_functions(profile, selection, &error), profile->function_count);
    print_tallies("contexts", tally_contexts(profile, selection, &error), profile->context_count);
    profile_close(profile);
}

static unsigned __int128 sum_of_step(struct profile *profile, uint32_t step)
{
    struct selection selection = {.step = step};
    struct tally *contexts = tally_contexts(profile, &selection, &error);
    check(contexts);
    struct tally *functions = tally_functions(profile, &selection, &error);
    check(functions);
    double *points = tally_points(profile, &selection, &error);
    check(points);
    unsigned __int128 sum = 0;
    for (size_t i = 0; i < profile->point_count; i++)
        sum += (unsigned __int128)points[i];
    free(contexts);
    free(functions);
    free(points);
    return sum;
}

static void read_whole(const char *path)
{
    struct profile *profile = open_profile(path);
    unsigned __int128 in_values = 0, in_statistics = 0;
    for (size_t i = 0; i < profile->rank_count; i++) {
        struct profile_details details;
        check(profile_read_rank(profile, profile->reading_order[i], READ_ALL, &details, &error) == 0);
        for (size_t j = 0; j < details.value_count; j++)
            in_values += details.values[j].amount;
    }
    for (uint32_t step = 0; step < profile->step_count; step++)
        in_statistics += sum_of_step(profile, step);
    printf("%zu ranks, %.0f ns in values, %.0f ns in statistics\n", profile->rank_count, (double)in_values,
           (double)in_statistics);
    profile_close(profile);
}

static void run_stage(char **words, int count, const struct reducer_options *options,
                      struct selection *selection)
{
    struct reducer_outcome outcome;
    if (count == 3 && strcmp(words[0], "tally") == 0) {
        selection->step = strtoul(words[2], nullptr, 10);
        tally(words[1], selection);
        return;
    }
    if (count == 2 && strcmp(words[0], "read") == 0) {
        read_whole(words[1]);
        return;
    }
    if (count == 4 && strcmp(words[0], "fold") == 0)
        check(reducer_fold(open(words[1], O_RDONLY | O_DIRECTORY), words[2], words[3], options, &outcome,
                           &error) == 0);
    else if (count >= 2 && strcmp(words[0], "merge") == 0)
        check(reducer_merge((const char *const *)words + 2, count - 2, words[1], options, &outcome, &error) ==
              0);
    else
        errx(2, "the usage is at the top of stage.c");
    printf("%zu ranks, %zu skipped\n", outcome.ranks, outcome.skipped);
}

int main(int argc, char **argv)
{
    struct profile_node missing = {.missing = true};
    struct reducer_facts facts = {.job.recorded = 1, .nodes = &missing};
    struct reducer_options options = {.facts = &facts, .keep_source = true, .warn = print_warning};
    struct selection selection = {};
    for (int option; (option = getopt(argc, argv, "r:j:e:t:m:nT:o")) != -1;) {
        switch (option) {
        case 'r':
            facts.selection = selection.ranks = optarg;
            break;
        case 'j':
            facts.job.id = optarg;
            break;
        case 'e':
            facts.job.ending = optarg;
            break;
        case 't':
            facts.job.recorded = strtoull(optarg, nullptr, 10);
            break;
        case 'm':
            missing.name = optarg;
            facts.node_count = 1;
            break;
        case 'n':
            options.keep_source = false;
            break;
        case 'T':
            selection.threads = optarg;
            break;
        case 'o':
            selection.over_threads = true;
            break;
        default:
            return 2;
        }
    }
    run_stage(argv + optind, argc - optind, &options, &selection);
    return EXIT_SUCCESS;
}
