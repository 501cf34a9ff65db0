/* Runs in the signal handler. */
#include "collector/openmp/seat.h"

/* What a kill can cost each column. */
#define MOST_HELD_NS 1000000

struct form seat_metrics = {.description = {"",
                                            {[OMP_WORK] = {"omp_work", "ns"},
                                             [OMP_BARRIER_WAIT] = {"omp_barrier_wait", "ns"},
                                             [OMP_IMBALANCE] = {"omp_imbalance", "ns"},
                                             [OMP_LOCK_WAIT] = {"omp_lock_wait", "ns"},
                                             [OMP_THREADS] = {"omp_threads", "count"},
                                             [OMP_INSTANCES] = {"omp_instances", "count"},
                                             [OMP_ELAPSED] = {"omp_elapsed", "ns"},
                                             [OMP_PARALLEL] = {"omp_parallel", "ns"}}}};

uint8_t seat_generation;

void seat_take(struct seat *seat, struct team *team, uint64_t *amounts, uint64_t opened)
{
    seat->amounts = amounts;
    seat->team = team;
    seat->work = seat->wait = seat->phase = seat->hidden_teams = 0;
    seat->generation = seat_generation;
    lap_begin(&seat->lap, opened, LAP_WAITING);
    STORE(&seat->is_new, steering_is_open());
}

void seat_add(const struct seat *seat, enum omp_column column, uint64_t amount)
{
    if (amount && seat_is_ours(seat))
        ADD(&seat->amounts[column], amount);
}

void seat_settle(struct seat *seat)
{
    if (LOAD(&seat->is_new))
        seat_add(seat, OMP_THREADS, EXCHANGE(&seat->is_new, false));
    for (enum omp_column column = 0; column < ARRAY_SIZE(seat->held); column++)
        if (LOAD(&seat->held[column]))
            seat_add(seat, column, EXCHANGE(&seat->held[column], 0));
}

static void hold(struct seat *seat, enum omp_column column, uint64_t time)
{
    if (!time || (time < MOST_HELD_NS && ADD(&seat->held[column], time) < MOST_HELD_NS))
        return;
    seat_add(seat, column, time < MOST_HELD_NS ? 0 : time);
    seat_settle(seat);
}

static void count(struct seat *seat, struct stretch stretch)
{
    hold(seat, stretch.kind == LAP_WORKING ? OMP_WORK : OMP_BARRIER_WAIT, stretch.time);
    if (stretch.kind == LAP_WAITING)
        ADD(&seat->wait, stretch.time);
}

void seat_turn(struct seat *seat, uint64_t now, enum lap_kind next)
{
    count(seat, lap_turn(&seat->lap, now, next));
}

void seat_stop_work(struct seat *seat)
{
    uint64_t now = lap_now();
    seat_turn(seat, now, LAP_WAITING);
    seat->work += excess(now, seat->since);
}

void seat_resume_work(struct seat *seat)
{
    seat->since = lap_now();
    seat_turn(seat, seat->since, LAP_WORKING);
}

/* A thread waits for imbalance as far as another had more to do. Its other waiting is the runtime's cost. */
void seat_end_phase(struct seat *seat, uint64_t longest)
{
    hold(seat, OMP_IMBALANCE, MIN(excess(longest, seat->work), seat->wait));
    seat->work = seat->wait = 0;
}

void seat_count_lock_wait(struct seat *seat, uint64_t time)
{
    uint64_t end = lap_now(), start = MAX(excess(end, time) & ~LAP_KIND, seat->since);
    seat_turn(seat, start, LAP_WORKING);
    seat->work += start - seat->since;
    seat->since = end;
    seat_add(seat, OMP_LOCK_WAIT, lap_turn(&seat->lap, end, LAP_WORKING).time);
}

void seat_catch_up(struct seat *seat, uint64_t now)
{
    /* Whether that is a wait is known only when it ends. */
    if (!LOAD(&seat->is_at_lock))
        count(seat, lap_split(&seat->lap, now));
    seat_settle(seat);
}
