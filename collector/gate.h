/* Guards libunwind and the table of modules: shared to look an address up, exclusive to change the
 * table or to fork. Cached rules need neither. Waiting is always bounded, so it cannot deadlock. */
#pragma once

enum gate_mode { GATE_SHARED = 1, GATE_EXCLUSIVE = -1 };

/* About how long a caller waits, in milliseconds. */
enum gate_patience { GATE_IN_HANDLER = 10, GATE_IN_PROGRAM = 1000 };

bool gate_enter(enum gate_mode mode, enum gate_patience patience);
void gate_leave(enum gate_mode mode);
