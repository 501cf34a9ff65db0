/* Which results folder is a job's. One that holds another job's results, or is another user's, is
 * never used. A job's nodes agree on the folder by a claim, which they leave in its exchange. */
#pragma once

#include "job/job.h"

#define REPORT_TEXT_NAME "report.txt"
#define REPORT_HTML_NAME "report.html"

/* Sets facts->results and facts->array_folder to what the profile and the policy ask for. */
int folder_plan(const struct policy *policy, const struct spec *spec, struct facts *facts,
                struct error *error);

/* The folders to try, for a `number` from 1: the wished one, then others in it or beside it. */
int folder_candidate(const char *wished, const char *label, unsigned number, char path[PATH_MAX],
                     struct error *error);
#define FOLDER_CANDIDATES 1000

/* Makes the folder and its exchange. Returns 1 when it is the job's, and 0 when it is taken. */
int folder_claim(const char *folder, const struct facts *facts, struct error *error);

/* Claims the first candidate for facts->results that is the job's or free, and notes it there. */
int folder_choose(struct facts *facts, struct error *error);

/* Whether some candidate is the job's already; if so, notes it in facts->results. */
bool folder_find(struct facts *facts);

bool folder_is_for_array(const char *folder);

/* Whether the folder could be made, or written. It tries, since permissions do not tell of quotas. */
int folder_check_writable(const char *folder, struct error *error);

/* Puts what `write` prints in a private file of the folder: all of it or nothing. */
int folder_write(const char *folder, const char *name, int (*write)(void *, FILE *, struct error *),
                 void *argument, struct error *error);
