"""Loads MPI late and privately, between calls of a plugin that has a stub of its own."""
import array
import ctypes
import sys

plugin = ctypes.CDLL(sys.argv[1])
from mpi4py import MPI  # noqa: E402

assert plugin.solve() == 42
world = MPI.COMM_WORLD
numbers = array.array("d", [world.rank + 1] * 10)
world.Allreduce(MPI.IN_PLACE, numbers)
assert list(numbers) == [3] * 10
if world.rank == 0:
    world.Send(numbers[:4], 1)
else:
    world.Recv(numbers, 0)
assert plugin.solve() == 42
