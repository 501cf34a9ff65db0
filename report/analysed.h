/* What report_create makes, for the writers of the automatic reports. */
#pragma once

#include "report/summary/summary.h"

struct report {
    struct profile *profile;
    struct scope *scope;           /* of the main step; nullptr when nothing was measured */
    const struct summary *summary; /* likewise */
    struct error error;            /* the scope's */
};
