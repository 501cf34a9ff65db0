#include "collector/probe.h"

PROBE(mpi) = {};
