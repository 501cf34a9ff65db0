/* rankprof-events: all that needs PAPI, for `rankprof` to run as the user on the node.
 *
 *     rankprof-events sample MAX_RATE EVENT@PERIOD...   prints a plan and a newline
 *     rankprof-events count COUNTED                     the same; see struct spec
 *     rankprof-events list | list-all | show EVENT...   for `rankprof events`
 */
#include <stdlib.h>
#include <string.h>

#include "events/list.h"
#include "events/plan.h"

static int sample(const char *max_rate, char **items)
{
    struct event_list list = {};
    for (; *items; items++) {
        struct event_request request;
        struct error error;
        if (event_request_parse(&request, *items, &error) || event_list_add(&list, &request, &error)) {
            fprintf(stderr, "rankprof-events: %s\n", error.text);
            return EXIT_FAILURE;
        }
    }
    plan_sampling(&list, (uint32_t)strtoul(max_rate, nullptr, 10), stdout);
    putchar('\n');
    return EXIT_SUCCESS;
}

static int show(char **names)
{
    bool all_start = true;
    for (; *names; names++)
        all_start &= list_one(*names, stdout);
    return all_start ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(int argc, char **argv)
{
    const char *verb = argc > 1 ? argv[1] : "";
    if (argc > 2 && strcmp(verb, "sample") == 0)
        return sample(argv[2], argv + 3);
    if (argc > 2 && strcmp(verb, "show") == 0)
        return show(argv + 2);
    if (argc == 3 && strcmp(verb, "count") == 0) {
        plan_counting(argv[2], stdout);
        putchar('\n');
    } else if (argc == 2 && (strcmp(verb, "list") == 0 || strcmp(verb, "list-all") == 0)) {
        list_events(strcmp(verb, "list") != 0, stdout);
    } else {
        fputs("rankprof-events: this is a part of rankprof; try 'rankprof events'\n", stderr);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("rankprof: cannot write to standard output");
    return EXIT_FAILURE;
}
