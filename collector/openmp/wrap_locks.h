#pragma once

/* Until the process has a second thread, only a lock that it shares with others can be busy. */
extern bool locks_have_rivals;
