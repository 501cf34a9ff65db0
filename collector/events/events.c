#include "collector/probe.h"

PROBE(events) = {};
