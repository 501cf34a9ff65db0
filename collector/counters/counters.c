#include "collector/probe.h"

PROBE(counters) = {};
