#include "collector/probe.h"

PROBE(wallclock) = {};
