/* The names by which the collector and the reports know the program's named regions. */
#pragma once

#define REGIONS_LEDGER "regions"
/* With a region's name after it: the CPU time that was sampled in that region, by call path. */
#define REGION_METRIC_PREFIX "region:"
#define REGION_UNNAMED "<unnamed>"
#define REGION_OTHERS "<other regions>"
