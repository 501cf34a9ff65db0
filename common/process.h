/* Running other programs without ever waiting on them for longer than was planned. Safe in a process
 * with threads. Deadlines are milliseconds on the clock of process_now. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "common/error.h"

#define NO_DEADLINE UINT64_MAX

uint64_t process_now(void);
uint64_t process_deadline_in(uint64_t seconds);

/* Sleeps for *pause milliseconds (at least 1), and lengthens that for next time, up to `longest`. */
void process_pause(unsigned *pause, unsigned longest);

/* Returns a child's exit status. At the deadline it is killed, with its process group if it leads
 * one, and not waited for: it may be stuck on a dead file server. */
int process_wait(pid_t pid, const char *name, uint64_t deadline, struct error *error);

struct process_output {
    char *out, *err; /* never nullptr after process_run, unless memory ran out */
};

/* Runs argv[0], found in PATH, with no input, and returns its exit status. `environment` nullptr means
 * the caller's. With `output` nullptr it writes to the caller's standard output and error. */
int process_run(const char *const *argv, const char *const *environment, uint64_t deadline,
                struct process_output *output, struct error *error);
void process_output_free(struct process_output *output);
