/* Parts run in the signal handler. */
#include "collector/openmp/team.h"

#include "collector/openmp/runtime.h"
#include "collector/openmp/team_pool.h"

#define CATCH_UP_NS (NS_PER_SECOND / 50)

THREAD_LOCAL struct role role;

/* The time for which any region of the process is open, when several threads open them. */
static struct {
    alignas(CACHE_LINE) struct lap lap;
    unsigned regions;
} parallel;

/* The handler must not see half an origin. */
static void assume(const struct role *next)
{
    struct thread *thread = this_thread;
    if (thread)
        thread->origin = nullptr;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    role = *next;
    runtime_client = role.client;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (thread && role.origin.context)
        thread->origin = &role.origin;
}

static struct thread *measured_thread(void)
{
    struct thread *thread = this_thread;
    return thread && thread->owns_slot && !process.ended ? thread : nullptr;
}

/* Also in a pause, which may end before the region does. */
struct team *team_take(void)
{
    return measured_thread() ? team_pool_take() : nullptr;
}

static struct seat *seat_around(const struct team *team)
{
    return team->is_outermost ? nullptr : team->outer.seat;
}

/* A recursive region's elapsed time counts once. */
static bool is_within(const struct seat *seat, const void *body)
{
    while (seat && seat->team->body != body)
        seat = seat_around(seat->team);
    return seat;
}

void team_open(struct team *team, void *body, void *data, const void *entry, const void *frame)
{
    struct thread *thread = this_thread;
    struct raw_file_node *context = CALLS_CONTEXT(thread, entry);
    struct seat *outer = team_working_seat();
    team->outer = role;
    team->is_outermost = !outer;
    assume(
        &(struct role){.in_runtime = true, .client = body, .origin = {context, .frame = (uintptr_t)frame}});
    uint64_t *amounts = CALLS_HERE(thread, &seat_metrics, body), now = lap_now();
    if (outer)
        seat_turn(outer, now, LAP_IDLE);
    else if (ADD(&parallel.regions, 1) == 0)
        lap_begin(&parallel.lap, now, LAP_WORKING);

    team->body = body;
    team->data = data;
    team->context = context;
    team->opener = &role;
    team->opened = team->caught_up = now;
    team->frame = (uintptr_t)frame;
    team->size = 1;
    /* A store would take the line from the workers, though most regions have no barrier inside. */
    for (size_t i = 0; i < PHASES; i++)
        if (team->longest_work[i])
            team->longest_work[i] = 0;
    seat_take(team->seats, team, amounts, now);
    seat_add(team->seats, OMP_INSTANCES, steering_is_open());
    lap_begin(&team->elapsed, now, is_within(outer, body) ? LAP_IDLE : LAP_WORKING);
}

static struct seat *find_seat(struct team *team, struct thread *thread)
{
    uint32_t place = ADD(&team->size, 1);
    if (place >= TEAM_SIZE_MAX) {
        ledger_note("the times of OpenMP regions leave out threads past the 1,024th of a team");
        return nullptr;
    }
    seat_take(&team->seats[place], team, CALLS_HERE(thread, &seat_metrics, team->body), team->opened);
    return &team->seats[place];
}

struct seat *team_enter(struct team *team, const void *frame)
{
    assume(&(struct role){.client = team->body, .origin = {team->context, .frame = (uintptr_t)frame}});
    struct thread *thread = measured_thread();
    struct seat *seat = team->opener == &role ? team->seats : thread ? find_seat(team, thread) : nullptr;
    if (seat)
        seat_resume_work(seat);
    return role.seat = seat;
}

void team_enter_in_place(struct team *team)
{
    seat_resume_work(team->seats);
    assume(&(struct role){team->seats, .client = team->body, .origin = team->outer.origin});
}

void team_leave(struct team *team, struct seat *seat)
{
    if (seat)
        seat_stop_work(seat);
    struct path_origin origin = {team->context, .lease = &team->instance, .term = team->instance};
    if (seat == team->seats)
        origin = (struct path_origin){team->context, .frame = team->frame};
    assume(&(struct role){seat, .in_runtime = true, .origin = origin});
}

static size_t seat_count(const struct team *team)
{
    return MIN(LOAD(&team->size), TEAM_SIZE_MAX);
}

/* The workers never learn that the last barrier has ended, so the opener closes their books. */
void team_close(struct team *team)
{
    uint64_t now = lap_now();
    STORE(&team->instance, team->instance + 1);
    struct seat *end = team->seats + seat_count(team);
    uint64_t longest = 0;
    for (struct seat *seat = team->seats; seat < end; seat++) {
        __builtin_prefetch(seat, 1);
        longest = MAX(longest, seat->work);
    }
    for (struct seat *seat = team->seats; seat < end; seat++) {
        seat_turn(seat, now, LAP_IDLE);
        seat_end_phase(seat, longest);
        seat_settle(seat);
    }
    seat_add(team->seats, OMP_ELAPSED, lap_turn(&team->elapsed, now, LAP_IDLE).time);
    if (!team->is_outermost) {
        seat_turn(team->outer.seat, now, LAP_WORKING);
    } else if (seat_is_ours(team->seats)) {
        seat_add(team->seats, OMP_PARALLEL, lap_split(&parallel.lap, now).time);
        ADD(&parallel.regions, -1);
    }
    assume(&team->outer);
    team_pool_return(team);
}

/* Tells the others how much this thread has had to do since the last barrier. */
static void stop_before_barrier(struct seat *seat)
{
    seat_stop_work(seat);
    RAISE_TO (&seat->team->longest_work[seat->phase], seat->work)
        ;
}

void team_begin_wait(struct seat *seat)
{
    role.in_runtime = true;
    stop_before_barrier(seat);
}

void team_end_wait(struct seat *seat, bool is_barrier)
{
    seat_resume_work(seat);
    role.in_runtime = false;
    if (!is_barrier || seat->hidden_teams)
        return;
    seat_end_phase(seat, LOAD(&seat->team->longest_work[seat->phase]));
    seat->phase = (seat->phase + 1) % PHASES;
    /* All have read the phase before this barrier's, and none can pass the next barrier without us. */
    if (seat == seat->team->seats)
        STORE(&seat->team->longest_work[(seat->phase + 1) % PHASES], 0);
}

/* A worker that is past the body may be running another runtime's tasks, or a later team's. */
static bool is_in_team(void)
{
    return role.seat && (!role.origin.lease || LOAD(role.origin.lease) == role.origin.term);
}

bool team_begin_task(struct role *before, const void *task)
{
    if (!is_in_team())
        return false;
    *before = role;
    assume(&(struct role){role.seat, .client = task,
                          .origin = {role.seat->team->context, .frame = (uintptr_t)before}});
    if (before->in_runtime)
        seat_resume_work(role.seat);
    return true;
}

void team_end_task(const struct role *before)
{
    if (before->in_runtime)
        stop_before_barrier(before->seat);
    assume(before);
}

static void catch_up(struct team *team, uint64_t now)
{
    for (struct seat *seat = team->seats, *end = seat + seat_count(team); seat < end; seat++)
        seat_catch_up(seat, now);
    seat_add(team->seats, OMP_ELAPSED, lap_split(&team->elapsed, now).time);
    if (team->is_outermost)
        seat_add(team->seats, OMP_PARALLEL, lap_split(&parallel.lap, now).time);
}

/* A thread that spins does this too, since the one that it waits for may be asleep until it is killed. */
void team_catch_up(bool at_once)
{
    uint64_t now = lap_now();
    for (struct seat *seat = is_in_team() ? role.seat : nullptr; seat;) {
        struct team *team = seat->team;
        if (at_once || excess(now, LOAD(&team->caught_up)) >= CATCH_UP_NS) {
            STORE(&team->caught_up, now);
            catch_up(team, now);
        }
        seat = seat_around(team);
    }
}

void team_begin_thread(bool is_first)
{
    if (is_first) {
        parallel.regions = 0;
        seat_generation++;
    }
}

void team_end_thread(void)
{
    team_catch_up(true);
    team_pool_release();
}
