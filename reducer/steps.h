/* The last stage of roster_settle: keeps one record of each rank, and orders, names and sums up the
 * steps. */
#pragma once

#include "reducer/roster.h"

void steps_settle(struct roster *roster, struct profile *profile);
