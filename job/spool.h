/* Root's side of a node's spool:
 *
 *     SPOOL/librankprof*-VERSION.so  the collector's libraries, which so outlast an uninstall
 *     SPOOL/ID/facts                 root's, while the job runs
 *     SPOOL/ID/TAG/                  the user's, one for each results folder: see private.h
 *     SPOOL/ID~TIME-PID/             the same, once the job has ended at TIME
 *
 * No folder above a user's own can be changed by a user, so root can name them by path. Root never
 * looks into a user's folder, and removes it only by rmdir. */
#pragma once

#include <time.h>

#include "common/facts.h"
#include "job/instructions.h"

/* Refuses an id that is not fit to be a folder's name. */
int spool_check_id(const char *id, struct error *error);

/* Refuses a spool that anyone but root and the caller could change or move. `make` makes it. */
int spool_check(const char *spool, bool make, struct error *error);

/* Makes the job's folder and records its facts. What an earlier attempt left there is retired. Gives the
 * job's spool, which is not the `wished` one when the policy has changed since its first step. */
int spool_add_job(const char *wished, const struct facts *facts, char spool[PATH_MAX], struct error *error);

/* Returns 1, or 0 when an earlier step has made it. */
int spool_add_private(const char *spool, const struct facts *facts, const char *tag, char path[PATH_MAX],
                      struct error *error);

/* Replaces the installed libraries in `preload` by copies in the spool, where those can serve. */
void spool_collector(const char *spool, unsigned analyses, char preload[PRELOAD_SIZE]);

/* The spool that a running job was given, or else `fallback`. */
void spool_of_job(const char *id, const char *fallback, char spool[PATH_MAX]);
void spool_forget_job(const char *id);

/* Marks a job's folder as ended, and gives its new path. */
int spool_retire(const char *spool, const char *id, char retired[PATH_MAX], struct error *error);

/* When the job with this folder name ended, or 0 when it is not marked so. */
time_t spool_ended_at(const char *name);

/* Whether a folder that is not marked was made before the node last started. */
bool spool_predates_boot(const char *job_folder);

/* Removes a retired folder if its user has emptied all in it. */
void spool_remove_if_empty(const char *job_folder);
