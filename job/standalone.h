/* A job with no scheduler: `rankprof run`. Its spool is inside its results folder, so that a killed
 * run leaves all that it measured where `rankprof reduce` finds it, and so that ranks on other hosts
 * are collected when they share that folder. Inside a launcher each rank has a run of its own; they
 * agree on the folder, and the last to end makes the results. */
#pragma once

#include "common/files.h"
#include "common/task.h"
#include "job/job.h"

/* In the exchange: a folder for each host, and ORDER_FILE. */
#define STANDALONE_SPOOL "spool"

struct standalone {
    struct facts facts;
    struct task task;
    bool watches; /* for orders, on behalf of its host */
};

/* Claims the results folder (`folder`, or nullptr for the profile's or a new one), and puts the
 * collector's instructions in this process's environment. */
int standalone_begin(struct standalone *run, const struct spec *spec, const char *folder,
                     char *const *command, struct error *error);

/* Takes the wait status of the command. */
int standalone_end(struct standalone *run, const struct job_context *context, int status, FILE *summary,
                   struct error *error);

/* For a command that could not be started: leaves no folder behind. */
void standalone_cancel(const struct standalone *run);

/* Whether the results folder holds a run's spool; if so, gives its facts. */
bool standalone_read_facts(const char *folder, struct facts *facts);

/* Whether the run is known to go on, which can be told only on its own host. */
bool standalone_is_running(const struct facts *facts);

void standalone_list_hosts(struct listing *hosts, const char *spool);

/* As the run's user, on any host that sees its results folder. */
int standalone_steer(const struct facts *facts, enum order order, struct error *error);

/* Call this now and then while the command runs, until it returns false: it carries out orders that were
 * given on other hosts. */
bool standalone_watch(struct standalone *run);
#define STANDALONE_WATCH_SECONDS 1

/* Turns each host's spool into a part. When `final`, the spool is removed. */
int standalone_publish(const struct job_context *context, const struct facts *facts, bool final,
                       struct error *error);
