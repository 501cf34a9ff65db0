/* The archive's names and its lines of headline figures, as docs/archive.md specifies them. */
#pragma once

#include <stdio.h>
#include <sys/stat.h>

#include "job/archive.h"

#define ARCHIVE_RECORDS "records"
#define ARCHIVE_MONTH_NAME_SIZE 32
/* Of one user's figures no more is read than this, the newest first: about two million jobs. */
#define ARCHIVE_USER_SIZE_MAX (512 << 20)

/* Whether the text can name a record's folder. */
bool archive_is_job_id(const char *id);

/* Whether an entry of the archive is a user's folder: its name is the number of its owner, who alone
 * can write it. */
bool archive_is_user_folder(const char *name, const struct stat *status);

void archive_month_name(char name[ARCHIVE_MONTH_NAME_SIZE], int64_t when);

/* The first second after the month that a file is named for, or 0 for any other name. */
int64_t archive_month_end(const char *name);

void archive_write_line(FILE *out, const struct archive_job *job);

/* The job's texts point into the line, which is changed. False for a damaged line or a newer version. */
bool archive_parse_line(char *line, struct archive_job *job);
