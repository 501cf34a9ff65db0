/* Amounts that are kept by name and not by call path: a file's bytes, a peer's messages. The raw file
 * describes them itself, so they reach the database's /entries with no code in between. Safe in a signal
 * handler. */
#pragma once

#include "collector/arena.h"

/* The columns of a ledger, or with no ledger's name a group of metrics for calls.h. It must be writable:
 *
 *     static struct form files = {.description = {"files", {{"calls", "count"}, {"time", "ns"}}}};
 */
struct form {
    struct raw_form description;
    uint32_t number, width; /* private: its place in the arena plus one, and how many columns it has */
};

/* Enters the form in the arena if it is not there yet. Fails when there is no room. */
bool ledger_declare(struct form *form) SHARED(ledger_declare);

/* The amounts, one for each column, of the entry with this name (or "") and number. They are zero at first
 * and never move. With a slot the entry is that thread's; without, all of the rank's threads and processes
 * share it and must use ADD. A name is cut at RAW_PATH_SIZE. nullptr when there is no room. */
uint64_t *ledger_entry(struct form *form, const struct raw_file_slot *slot, const char *name, uint64_t number)
    SHARED(ledger_entry);

/* The same, but nullptr unless the entry is there already. */
uint64_t *ledger_find(struct form *form, const struct raw_file_slot *slot, const char *name, uint64_t number)
    SHARED(ledger_find);

/* Tells the reports what is missing and why, in a phrase with no full stop. Equal notes count once. */
void ledger_note(const char *text) SHARED(ledger_note);
