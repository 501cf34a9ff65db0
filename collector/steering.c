/* Runs in the signal handler. */
#include "collector/steering.h"

bool steering_is_open_by_now(void)
{
    return !(steering_moment(sys_time_of_day()).word & RAW_PAUSED);
}

uint64_t steering_measured_time(void)
{
    return steering_moment(sys_time_of_day()).measured;
}

struct moment steering_note_life(uint64_t now)
{
    struct moment moment = steering_moment(now);
    if (!moment.word)
        return moment;
    uint64_t paused = excess(moment.age, moment.measured);
    RAISE_TO (&arena.header->end, now)
        ;
    RAISE_TO (&arena.header->steering.paused_time, paused)
        ;
    return moment;
}

uint64_t steering_paused_part(uint64_t amount, struct moment from, struct moment to)
{
    uint64_t elapsed = excess(to.age, from.age), measured = excess(to.measured, from.measured);
    if (!measured)
        return to.word & RAW_PAUSED ? amount : 0;
    return measured >= elapsed ? 0 : times_ratio(amount, ratio(elapsed - measured, elapsed));
}
