/* Much time goes to I/O, on the CPU or off it, beyond what tiny calls and metadata explain. */
#include "report/analyses/io/suspect.h"

#define LEAST_SHARE 0.15

int find_slow_io(struct summary *summary, struct finding *finding)
{
    struct pool *pool = summary->pool;
    struct charge charge = {COST_ALL, IO_CALLS, .least_share = LEAST_SHARE, .explained = io_stake(summary)};
    struct suspect suspect;
    int found = io_find_suspect(summary, &charge, finding, &suspect);
    if (found <= 0)
        return found;
    const double *amounts = suspect.amounts;
    double bytes = amounts[IO_BYTES_READ] + amounts[IO_BYTES_WRITTEN];
    finding->title = pool_printf(pool, "%s takes %s of the run.", charge.explained > 0 ? "Other I/O" : "I/O",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence =
        pool_printf(pool, "I/O calls take %s.%s %s %s in %s call%s, at %s a second.", suspect.thread,
                    suspect.place, suspect.file ? "There they move" : "They move", say_bytes(bytes).text,
                    say_count(amounts[IO_CALLS]).text, plural(amounts[IO_CALLS]),
                    say_bytes(bytes / amounts[IO_TIME]).text);
    finding->advice =
        "Move less data or do so less often, prefer binary to text, sync only when you must, or use "
        "faster storage; --view io-sites lists the calls.";
    return 1;
}
