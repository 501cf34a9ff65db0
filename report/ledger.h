/* Reads one ledger of the database's /entries, summed over the selected ranks and threads. */
#pragma once

#include "common/raw.h"
#include "report/scope.h"

/* What keeps rows apart. */
enum ledger_key { BY_NAME = 1, BY_NUMBER = 2, BY_RANK = 4, BY_THREAD = 8 };

struct ledger_row {
    /* What is not part of the key is "", 0 or nullptr. */
    const char *name;
    uint64_t number;
    const struct profile_rank *rank;
    uint32_t thread;

    uint32_t rank_count; /* of those that added to it */
    /* For each column, in seconds, bytes or counts: the sum, and the most of any one rank. */
    double sums[RAW_COLUMNS], most[RAW_COLUMNS];
    uint32_t most_rank[RAW_COLUMNS]; /* a true rank; the lowest, if several tie */
};

struct ledger {
    struct ledger_row *rows; /* in the order in which the file first has them */
    size_t count;
    double totals[RAW_COLUMNS];
};

/* `columns` ends in nullptr, and one that nothing was counted in is 0. Owned by the scope; nullptr on
 * failure. It takes a pass over the selected ranks, unless the profile has no such ledger. */
const struct ledger *ledger_read(struct scope *scope, const char *name, const char *const *columns,
                                 unsigned key);
