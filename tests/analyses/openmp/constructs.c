/* Opens a region in every way that the compiler has, uses every construct that waits, and prints the answers.
 */
#include <omp.h>
#include <stdio.h>

#define COUNT 200
#define CASE __attribute__((noinline)) static void
#define PRAGMA(words) _Pragma(#words)

static long cells[COUNT];

static void show(const char *name)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++) {
        sum = (sum * 31 + cells[i]) % 1000003;
        cells[i] = 0;
    }
    printf("%s %ld\n", name, sum);
}

#define LOOP(name, ...)                                                                                      \
    CASE name(void)                                                                                          \
    {                                                                                                        \
        PRAGMA(omp parallel for schedule(__VA_ARGS__))                                                       \
        for (long i = 1; i < COUNT; i += 3)                                                                  \
            cells[i] += i;                                                                                   \
        show(#name);                                                                                         \
    }
LOOP(loop_static, static, 3)
LOOP(loop_dynamic, monotonic : dynamic, 5)
LOOP(loop_guided, monotonic : guided, 2)
LOOP(loop_runtime, monotonic : runtime)
LOOP(loop_any_dynamic, nonmonotonic : dynamic, 5)
LOOP(loop_any_guided, nonmonotonic : guided, 2)
LOOP(loop_any_runtime, nonmonotonic : runtime)
LOOP(loop_maybe_runtime, runtime)

CASE sections(void)
{
#pragma omp parallel sections
    {
#pragma omp section
        cells[0] = 5;
#pragma omp section
        cells[1] = 7;
    }
    show("sections");
}

CASE task_reduction(void)
{
    long sum = 0;
#pragma omp parallel reduction(task, + : sum)
    for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : sum)
        sum += i;
    }
    printf("task_reduction %ld\n", sum);
}

CASE task_kinds(void)
{
    long sum = 0, chain = 1;
#pragma omp parallel
#pragma omp single
    {
#pragma omp taskloop grainsize(7) reduction(+ : sum)
        for (long i = 5; i < COUNT; i += 2)
            sum += i;
#pragma omp taskloop num_tasks(9)
        for (unsigned long long i = 0; i < COUNT + (unsigned long long)sum % 1; i += 5)
            cells[i] = (long)i;
        for (int i = 0; i < 9; i++) {
#pragma omp task depend(inout : chain) shared(chain) priority(1) untied
            chain = chain * 3 + i;
        }
#pragma omp taskwait
#pragma omp task if (0) shared(chain)
        chain++;
    }
    printf("task_kinds %ld %ld\n", sum, chain);
    show("taskloop");
}

CASE waits(void)
{
    long order = 0, sum = 0;
    long double slow = 0;
#pragma omp parallel
    {
        int shared_out = 0;
#pragma omp single copyprivate(shared_out)
        shared_out = 42;
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < 20; i++) {
#pragma omp ordered
            order = order * 2 + i;
        }
#pragma omp for reduction(+ : sum) schedule(dynamic, 9)
        for (int i = 0; i < COUNT; i++)
            sum += i * shared_out;
#pragma omp critical(named)
        cells[3]++;
#pragma omp critical
        slow += 1;
#pragma omp parallel if (0)
        {
#pragma omp barrier
        }
    }
    printf("waits %ld %ld %.0Lf\n", order, sum, slow);
    show("critical");
}

CASE cancels(void)
{
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < COUNT; i++) {
#pragma omp cancel for if (i == 3)
        }
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
        cells[omp_get_thread_num()] = 1;
    }
    show("cancels");
}

CASE league(void)
{
#pragma omp teams distribute parallel for num_teams(2) thread_limit(2)
    for (int i = 0; i < COUNT; i++)
        cells[i] = i;
    show("league");
}

/* clang passes each shared variable as an argument. */
#define FIVE(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4)
#define FORTY(X) FIVE(X, 1) FIVE(X, 2) FIVE(X, 3) FIVE(X, 4) FIVE(X, 5) FIVE(X, 6) FIVE(X, 7) FIVE(X, 8)
#define DECLARE(n) long v##n = n;
#define USE(n) cells[n] = v##n++;
#define SHARING(name, VARIABLES)                                                                             \
    CASE name(void)                                                                                          \
    {                                                                                                        \
        VARIABLES(DECLARE)                                                                                   \
        PRAGMA(omp parallel)                                                                                 \
        if (omp_get_thread_num() == 1) {                                                                     \
            char text[40];                                                                                   \
            VARIABLES(USE)                                                                                   \
            /* This needs an aligned stack. */                                                               \
            cells[0] = snprintf(text, sizeof text, "%f", (double)v10);                                       \
        }                                                                                                    \
        show(#name);                                                                                         \
    }
#define ODD(X) FIVE(X, 1)
SHARING(share_five, ODD)
SHARING(share_forty, FORTY)

int main(void)
{
    omp_set_num_threads(3);
    loop_static();
    loop_dynamic();
    loop_guided();
    loop_runtime();
    loop_any_dynamic();
    loop_any_guided();
    loop_any_runtime();
    loop_maybe_runtime();
    sections();
    task_reduction();
    task_kinds();
    waits();
    cancels();
    league();
    share_five();
    share_forty();
}
