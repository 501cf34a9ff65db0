#include "tests/collector/hazards/hazards.h"

#include <errno.h>
#include <sys/wait.h>

extern const struct hazard __start_hazards[], __stop_hazards[];

char **hazard_arguments;

void check_failed(const char *condition, int line)
{
    printf("line %d: %s does not hold (errno: %s)\n", line, condition, strerror(errno));
    exit(1);
}

DISTINCT void marked_work(double milliseconds)
{
    BURN(milliseconds);
}

const char *beside_program(const char *name)
{
    char *path;
    const char *program = hazard_arguments[0];
    CHECK(asprintf(&path, "%.*s/%s", (int)(strrchr(program, '/') - program), program, name) > 0);
    return path;
}

void in_threads(size_t count, void *(*body)(void *), const pthread_attr_t *attributes)
{
    pthread_t threads[count];
    for (size_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], attributes, body, (void *)i) == 0);
    for (size_t i = 0; i < count; i++)
        CHECK(pthread_join(threads[i], nullptr) == 0);
}

static void (*repeated_action)(void);
static _Atomic bool work_is_done;

static void *work_or_repeat(void *index)
{
    if (!index) {
        marked_work(MARKED_MS);
        work_is_done = true;
    }
    while (!work_is_done)
        repeated_action();
    return nullptr;
}

void during_marked_work(void (*action)(void))
{
    repeated_action = action;
    in_threads(3, work_or_repeat, nullptr);
}

void wait_for_success(pid_t child)
{
    int status = 0;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    hazard_arguments = argv;
    for (const struct hazard *hazard = __start_hazards; argc > 1 && hazard < __stop_hazards; hazard++) {
        if (strcmp(hazard->name, argv[1]) == 0) {
            hazard->run();
            puts("done");
            return 0;
        }
    }
    fprintf(stderr, "no such hazard\n");
    return 2;
}

HAZARD(plain_work)
{
    marked_work(hazard_arguments[2] ? strtod(hazard_arguments[2], nullptr) : MARKED_MS);
}

HAZARD(nothing)
{
}
