#include "collector/probe.h"

PROBE(io) = {};
