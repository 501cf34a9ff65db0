#include "report/analyses/wallclock/waits.h"

#include <fnmatch.h>

#include "common/util.h"

#define PLACES_SAID 3
#define LEAST_SHARE_SAID 0.1

enum { UNPLACED, MPI, OPENMP, IO, SLEEP, THREAD, LOCK, EVENT, SIGNAL, PROCESS, OTHER };

static const struct wait_kind kinds[] = {
    [UNPLACED] = {"unplaced",
                  "That time is outside libc's calls: look for page faults on files or swap, raw system "
                  "calls such as OpenMP's, or a stopped process.",
                  true},
    [MPI] = {"mpi", "MPI sleeps there until other ranks are ready; look at what those do.", true},
    [OPENMP] = {"openmp", "It waits for other threads of its team; look at what those do.", true},
    [IO] = {"io",
            "Check what is at the other end: for files, make fewer, larger calls or use faster storage; for "
            "a pipe, speed up the other program.",
            false},
    [SLEEP] = {"sleep", "Shorten that sleep, or wait for the event itself.", false},
    [THREAD] = {"thread", "Look at what the threads that it waits for do.", true},
    [LOCK] = {"lock",
              "Look at what is done while that lock is held, and at the order in which locks are taken.",
              false},
    [EVENT] = {"network", "Look at the other end of that connection, or overlap the wait with work.", false},
    [SIGNAL] = {"signal", "Look at what is meant to send that signal.", false},
    [PROCESS] = {"process", "Look at what the child process does, or overlap it with work.", true},
    [OTHER] = {"other", "Look at what that call waits for.", false},
};

/* The first that matches the call's name counts. Language libraries' calls match too. */
static const struct {
    const char *glob;
    unsigned kind;
} names[] = {
    {"*sleep*", SLEEP},
    {"*yield*", SLEEP},
    {"*join*", THREAD},
    {"*cond*", THREAD},
    {"*cnd_*", THREAD},
    {"*sem*", THREAD},
    {"*barrier*", THREAD},
    {"*future*", THREAD},
    {"*mutex*", LOCK},
    {"*mtx_*", LOCK},
    {"*lock*", LOCK},
    {"*fcntl*", LOCK},
    {"*poll*", EVENT},
    {"*select*", EVENT},
    {"*recv*", EVENT},
    {"*send*", EVENT},
    {"*accept*", EVENT},
    {"*connect*", EVENT},
    {"*addrinfo", EVENT},
    {"*sig*", SIGNAL},
    {"*pause", SIGNAL},
    {"*wait*", PROCESS},
    {"*system*", PROCESS},
    {"*pclose*", PROCESS},
    {"*execute_command*", PROCESS},
    {"*flow", IO},
    {"*getc*", IO},
    {"*putc*", IO},
    {"*printf*", IO},
    {"*scanf*", IO},
};

bool has_waits(const struct scope *scope)
{
    return scope->analyses & ANALYSIS_WALLCLOCK && metric_named(scope->profile, "wall_time") != PROFILE_NONE;
}

struct scope *scope_in_named(struct scope *scope, const char *metric)
{
    uint32_t row = metric_named(scope->profile, metric);
    if (row != PROFILE_NONE)
        return scope_in_metric(scope, row);
    error_set(scope->error, "the profile has no %s, as its raw files had no room for it", metric);
    return nullptr;
}

const struct waits *waits_of(struct scope *scope, const char *metric, bool hurry)
{
    struct waits *waits = POOL_NEW(scope->pool, struct waits, 1);
    waits->scope = scope_in_named(scope, metric);
    waits->places = waits->scope ? hotspots_of(waits->scope, hurry) : nullptr;
    return waits->places ? waits : nullptr;
}

const struct wait_kind *wait_kind_of(const struct hotspot *place)
{
    if (place->kind == WORK_MPI || place->kind == WORK_OPENMP || place->kind == WORK_IO)
        return &kinds[place->kind == WORK_MPI ? MPI : place->kind == WORK_IO ? IO : OPENMP];
    if (place->name[0] == '<')
        return &kinds[UNPLACED];
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (fnmatch(names[i].glob, place->name, 0) == 0)
            return &kinds[names[i].kind];
    return &kinds[OTHER];
}

const struct statistic *spread_of(const struct waits *waits, const struct hotspot *place)
{
    if (place->spread)
        return place->spread;
    const struct tally *functions = scope_functions(waits->scope);
    return functions ? &functions[place->function].inclusive : nullptr;
}

const struct profile_rank *rank_with_most(const struct scope *scope, const struct statistic *spread)
{
    size_t i = 0;
    while (i + 1 < scope->rank_count && scope->ranks[i]->rank != spread->max_rank)
        i++;
    return scope->ranks[i];
}

const struct hotspot *likely_cause(const struct waits *waits, double least)
{
    const struct hotspot *spots = waits->places->spots, *end = spots + waits->places->count;
    for (const struct hotspot *place = spots; place < end && place->amount >= least; place++)
        if (!wait_kind_of(place)->is_symptom)
            return place;
    return spots < end && spots->amount >= least ? spots : nullptr;
}

static const char *say_wait(struct pool *pool, const struct hotspot *place, struct finding *finding)
{
    return pool_printf(pool, "%s has %s", say_spot(pool, place, finding), say_seconds(place->amount).text);
}

const char *say_waits(struct pool *pool, const struct waits *waits, const struct hotspot *first,
                      struct finding *finding)
{
    const struct hotspot *spots = waits->places->spots, *end = spots + waits->places->count;
    first = first ?: spots;
    const char *text = say_wait(pool, first, finding);
    size_t said = 1;
    for (const struct hotspot *place = spots; place < end && said < PLACES_SAID; place++) {
        if (place == first || place->amount < LEAST_SHARE_SAID * first->amount)
            continue;
        text = pool_printf(pool, "%s; %s", text, say_wait(pool, place, finding));
        said++;
    }
    return text;
}
