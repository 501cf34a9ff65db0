#include "collector/probe.h"

PROBE(memory) = {};
