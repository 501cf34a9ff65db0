"""Loads MPI as Python does, late and privately, and finds rankprof's calls by name."""
import ctypes

import mpi4py

mpi4py.rc.initialize = False
profiler = ctypes.CDLL(None)
assert profiler.MPI_Pcontrol(1) == 0, "with no MPI behind it"

from mpi4py import MPI  # noqa: E402

MPI.Init()
for level, name in (0, b"off"), (1, b"on"):
    MPI.Pcontrol(level)
    profiler.rankprof_region_begin(name)
    profiler.rankprof_region_end(name)
MPI.Finalize()
