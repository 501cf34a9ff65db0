/* Parts run in the signal handler. */
#include "collector/openmp/team.h"

#include "collector/openmp/runtime.h"
#include "collector/openmp/team_pool.h"

#define CATCH_UP_NS (NS_PER_SECOND / 50)

enum { INSTANCES, THREADS, ELAPSED, PARALLEL, WORK, BARRIER_WAIT, IMBALANCE, LOCK_WAIT };
static struct form metrics = {.description = {"",
                                              {{"omp_instances", "count"},
                                               {"omp_threads", "count"},
                                               {"omp_elapsed", "ns"},
                                               {"omp_parallel", "ns"},
                                               {"omp_work", "ns"},
                                               {"omp_barrier_wait", "ns"},
                                               {"omp_imbalance", "ns"},
                                               {"omp_lock_wait", "ns"}}}};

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

/* After a fork the amounts are still the parent's. */
static void add(const struct seat *seat, unsigned column, uint64_t amount)
{
    if (amount && seat->team->pid == process.pid)
        ADD(&seat->amounts[column], amount);
}

static void credit(const struct seat *seat, struct stretch stretch)
{
    add(seat, stretch.kind == LAP_WORKING ? WORK : BARRIER_WAIT, stretch.time);
}

static void turn(struct seat *seat, uint64_t now, enum lap_kind kind)
{
    credit(seat, lap_turn(&seat->lap, now, kind));
}

/* A thread waits for imbalance as far as another had more to do. Its other waiting is the runtime's cost. */
static void end_phase(struct seat *seat)
{
    uint64_t longest = LOAD(&seat->team->longest_work[seat->phase]);
    add(seat, IMBALANCE, MIN(excess(longest, seat->work), seat->wait));
    seat->work = seat->wait = 0;
    seat->phase = (seat->phase + 1) % PHASES;
}

static void stop_work(struct seat *seat)
{
    uint64_t now = stopwatch_now();
    turn(seat, now, LAP_WAITING);
    seat->work += stopwatch_between(seat->since, now);
    RAISE_TO (&seat->team->longest_work[seat->phase], seat->work)
        ;
}

/* Only waiting that was counted can be imbalance. */
static void count_wait(struct seat *seat, struct stretch stretch)
{
    credit(seat, stretch);
    if (stretch.kind == LAP_WAITING)
        ADD(&seat->wait, stretch.time);
}

static void resume_work(struct seat *seat)
{
    seat->since = stopwatch_now();
    count_wait(seat, lap_turn(&seat->lap, seat->since, LAP_WORKING));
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

static void sit(struct seat *seat, struct team *team, uint64_t *amounts)
{
    seat->amounts = amounts;
    seat->team = team;
    seat->work = seat->wait = seat->phase = seat->hidden_teams = 0;
    seat->is_at_lock = false;
    add(seat, THREADS, steering_is_open());
    lap_begin(&seat->lap, team->opened, LAP_WAITING);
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
    uint64_t *amounts = CALLS_HERE(thread, &metrics, body), now = stopwatch_now();
    if (outer)
        turn(outer, now, LAP_IDLE);
    else if (ADD(&parallel.regions, 1) == 0)
        lap_begin(&parallel.lap, now, LAP_WORKING);

    team->body = body;
    team->data = data;
    team->context = context;
    team->opener = &role;
    team->opened = team->caught_up = now;
    team->frame = (uintptr_t)frame;
    team->size = 1;
    team->pid = process.pid;
    for (size_t i = 0; i < PHASES; i++)
        team->longest_work[i] = 0;
    sit(team->seats, team, amounts);
    add(team->seats, INSTANCES, steering_is_open());
    lap_begin(&team->elapsed, now, LAP_WORKING);
}

static struct seat *find_seat(struct team *team, struct thread *thread)
{
    uint32_t place = ADD(&team->size, 1);
    if (place >= TEAM_SIZE_MAX) {
        ledger_note("the times of OpenMP regions leave out threads past the 1,024th of a team");
        return nullptr;
    }
    sit(&team->seats[place], team, CALLS_HERE(thread, &metrics, team->body));
    return &team->seats[place];
}

struct seat *team_enter(struct team *team, const void *frame)
{
    assume(&(struct role){.client = team->body, .origin = {team->context, .frame = (uintptr_t)frame}});
    struct thread *thread = measured_thread();
    struct seat *seat = team->opener == &role ? team->seats : thread ? find_seat(team, thread) : nullptr;
    if (seat)
        resume_work(seat);
    return role.seat = seat;
}

void team_enter_in_place(struct team *team)
{
    resume_work(team->seats);
    assume(&(struct role){team->seats, .client = team->body, .origin = team->outer.origin});
}

void team_leave(struct team *team, struct seat *seat)
{
    if (seat)
        stop_work(seat);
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
    uint64_t now = stopwatch_now();
    STORE(&team->instance, team->instance + 1);
    for (struct seat *seat = team->seats, *end = seat + seat_count(team); seat < end; seat++) {
        count_wait(seat, lap_turn(&seat->lap, now, LAP_IDLE));
        end_phase(seat);
    }
    add(team->seats, ELAPSED, lap_turn(&team->elapsed, now, LAP_IDLE).time);
    if (!team->is_outermost) {
        turn(team->outer.seat, now, LAP_WORKING);
    } else if (team->pid == process.pid) {
        add(team->seats, PARALLEL, lap_split(&parallel.lap, now).time);
        ADD(&parallel.regions, -1);
    }
    assume(&team->outer);
    team_pool_return(team);
}

void team_begin_wait(struct seat *seat)
{
    role.in_runtime = true;
    stop_work(seat);
}

void team_end_wait(struct seat *seat, bool is_barrier)
{
    resume_work(seat);
    role.in_runtime = false;
    if (!is_barrier || seat->hidden_teams)
        return;
    end_phase(seat);
    /* All have read the phase before this barrier's, and none can pass the next barrier without us. */
    if (seat == seat->team->seats)
        STORE(&seat->team->longest_work[(seat->phase + 1) % PHASES], 0);
}

void team_count_lock_wait(struct seat *seat, uint64_t start, uint64_t end)
{
    turn(seat, start, LAP_WORKING);
    seat->work += stopwatch_between(seat->since, start);
    seat->since = end;
    add(seat, LOCK_WAIT, lap_turn(&seat->lap, end, LAP_WORKING).time);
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
        resume_work(role.seat);
    return true;
}

void team_end_task(const struct role *before)
{
    if (before->in_runtime)
        stop_work(before->seat);
    assume(before);
}

static void catch_up(struct team *team, uint64_t now)
{
    for (struct seat *seat = team->seats, *end = seat + seat_count(team); seat < end; seat++)
        if (!LOAD(&seat->is_at_lock))
            count_wait(seat, lap_split(&seat->lap, now));
    add(team->seats, ELAPSED, lap_split(&team->elapsed, now).time);
    if (team->is_outermost)
        add(team->seats, PARALLEL, lap_split(&parallel.lap, now).time);
}

/* Only a thread that is at work can be sure that its teams stay open meanwhile. */
void team_catch_up(bool at_once)
{
    uint64_t now = stopwatch_now();
    for (struct seat *seat = team_working_seat(); seat;) {
        struct team *team = seat->team;
        if (at_once || stopwatch_between(LOAD(&team->caught_up), now) >= CATCH_UP_NS) {
            STORE(&team->caught_up, now);
            catch_up(team, now);
        }
        seat = team->is_outermost ? nullptr : team->outer.seat;
    }
}

void team_begin_thread(bool is_first)
{
    if (is_first)
        parallel.regions = 0;
}

void team_end_thread(void)
{
    team_catch_up(true);
    team_pool_release();
}
