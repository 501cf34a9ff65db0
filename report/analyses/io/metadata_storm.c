/* Much time goes to opening, examining and removing files, which also slows a shared file system for all. */
#include "report/analyses/io/suspect.h"

static const struct charge charge = {COST_METADATA, IO_METADATA_CALLS, .least_share = 0.1,
                                     .least_calls = 1000};

int find_metadata_storm(struct summary *summary, struct finding *finding)
{
    struct suspect suspect;
    int found = io_find_suspect(summary, &charge, finding, &suspect);
    if (found <= 0)
        return found;
    finding->title = pool_printf(summary->pool, "A storm of metadata calls takes %s of the run.",
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence =
        pool_printf(summary->pool, "%s calls that open, close, examine or remove files take %s.%s",
                    say_count(suspect.books->totals[IO_METADATA_CALLS]).text, suspect.thread, suspect.place);
    finding->advice =
        "Keep files open, use fewer and larger ones, do not poll them, and put temporary ones on "
        "the node's own disk.";
    return 1;
}
