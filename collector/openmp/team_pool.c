#include "collector/openmp/team_pool.h"

#include <sys/mman.h>
#include <sys/resource.h>

#define TEAMS_MAX 4096
/* Under `ulimit -v` the address space is the program's. */
#define LIMITED_SHARE 256

static struct team *teams[TEAMS_MAX];
static THREAD_LOCAL struct team *spare;

static struct team *claim(void)
{
    size_t most = MIN(sys_limit(RLIMIT_AS) / LIMITED_SHARE / sizeof(struct team), TEAMS_MAX);
    for (size_t i = 0; i < most; i++) {
        struct team *team = LOAD(&teams[i]);
        if (!team) {
            struct team *fresh = sys_map(sizeof *fresh, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
            if (!fresh)
                break;
            if (REPLACE(&teams[i], &team, fresh))
                team = fresh;
            else
                SYS(munmap, fresh, sizeof *fresh);
        }
        if (!LOAD(&team->is_taken) && !EXCHANGE(&team->is_taken, true))
            return team;
    }
    ledger_note(
        "some OpenMP regions were not measured, as too many were open at once for the memory at hand");
    return nullptr;
}

struct team *team_pool_take(void)
{
    struct team *team = spare;
    if (!team)
        return claim();
    spare = team->next_spare;
    return team;
}

void team_pool_return(struct team *team)
{
    team->next_spare = spare;
    spare = team;
}

void team_pool_release(void)
{
    while (spare)
        STORE(&team_pool_take()->is_taken, false);
}
