/* An array's folder, which has a results folder inside for each element. */
#pragma once

#include "job/locate.h"

/* The elements that have a profile, by index; nullptr when there are none. The caller frees them. */
struct array_element *array_list(const char *folder, size_t *count);

/* As the user, when the element facts->results has finished: renews the array's report.txt. */
int array_update_report(const struct job_context *context, const struct facts *facts, uint64_t deadline,
                        struct error *error);
