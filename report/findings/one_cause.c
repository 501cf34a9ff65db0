/* Where one rank holds up the rest, the samples find the cause and the MPI analysis the waiting. They are one
 * fault, and make one finding. */
#include <string.h>

#include "report/findings/finder.h"

/* The most by which two stakes of one fault differ, as a factor. Of two ranks, the mean one waits for half
 * of the other's stall. */
#define ALIKE 2.5

/* The one with the highest stake, or nullptr. */
static struct finding *gravest(struct summary *summary, const char *const *names)
{
    struct finding *found = nullptr;
    for (; *names; names++)
        for (struct finding *each = summary->findings; each < summary->findings + summary->finding_count;
             each++)
            if (!strcmp(each->name, *names) && (!found || each->stake > found->stake))
                found = each;
    return found;
}

void join_waiting_and_cause(struct summary *summary)
{
    struct finding *waiting = gravest(
                       summary, (const char *[]){"late_sender", "late_receiver", "collective_wait", nullptr}),
                   *cause = gravest(summary, (const char *[]){"imbalance", "stalled_rank", nullptr});
    if (!waiting || !cause || waiting->stake > ALIKE * cause->stake || cause->stake > ALIKE * waiting->stake)
        return;
    const char *opening = !strcmp(cause->name, "imbalance") ? "Load imbalance is behind it." : cause->title;
    waiting->evidence = pool_printf(summary->pool, "%s %s %s", opening, cause->evidence, waiting->evidence);
    waiting->advice = cause->advice;
    if (cause->file) {
        waiting->file = cause->file;
        waiting->line = cause->line;
    }
    summary->finding_count--;
    memmove(cause, cause + 1, (size_t)(summary->findings + summary->finding_count - cause) * sizeof *cause);
}
