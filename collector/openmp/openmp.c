#include "collector/probe.h"

PROBE(openmp) = {};
