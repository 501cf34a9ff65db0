/* What follows from a finished profile.h5 in the folder facts->results: the reports, the summary, the
 * archive's note and the site's command. */
#pragma once

#include "job/finish.h"

int reports_publish(const struct job_context *context, const struct facts *facts,
                    const struct finishing *finishing, struct error *error);

/* What can wait until the job's own results are complete: its array's report and the site's command. */
void reports_announce(const struct job_context *context, const struct facts *facts,
                      const struct finishing *finishing);

int reports_print_summary(const struct job_context *context, const struct facts *facts, FILE *out,
                          struct error *error);
