/* Much time goes to reads or writes so small that the call costs more than its data. */
#include "common/io_ledgers.h"
#include "report/analyses/io/suspect.h"

#define LEAST_SHARE 0.05
#define LEAST_CALLS 1000

static int find_tiny(struct summary *summary, struct finding *finding, enum io_cost cost,
                     enum io_amount count, const char *calls)
{
    struct suspect suspect;
    int found = io_find_suspect(summary, &(struct charge){cost, count, LEAST_SHARE, LEAST_CALLS, 0}, finding,
                                &suspect);
    if (found <= 0)
        return found;
    finding->title = pool_printf(summary->pool, "Tiny %s take %s of the run.", calls,
                                 say_share_of_run(summary, finding->stake).text);
    finding->evidence = pool_printf(summary->pool, "%s %s of under %s bytes take %s.%s",
                                    say_count(suspect.books->totals[count]).text, calls,
                                    say_count(IO_TINY).text, suspect.thread, suspect.place);
    return 1;
}

int find_tiny_writes(struct summary *summary, struct finding *finding)
{
    finding->advice = "Gather the data and write it in large pieces, and do not flush after each record, as "
                      "fflush, std::endl and unbuffered streams do.";
    return find_tiny(summary, finding, COST_TINY_WRITES, IO_TINY_WRITES, "writes");
}

int find_tiny_reads(struct summary *summary, struct finding *finding)
{
    finding->advice = "Read large pieces, or the whole file, and take the records from memory.";
    return find_tiny(summary, finding, COST_TINY_READS, IO_TINY_READS, "reads");
}
