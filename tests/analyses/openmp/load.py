"""load.py [global:|lazy:]LIBRARY...: loads each in turn, and then runs them all, twice."""
import _ctypes
import ctypes
import os
import sys

libc = ctypes.CDLL(None)
libc.dlopen.restype = ctypes.c_void_p
MODES = {"": os.RTLD_NOW, "global": os.RTLD_NOW | os.RTLD_GLOBAL, "lazy": os.RTLD_LAZY}

runs = []
for argument in sys.argv[1:]:
    mode, _, path = argument.rpartition(":")
    runs.append(ctypes.CFUNCTYPE(ctypes.c_int)(_ctypes.dlsym(libc.dlopen(path.encode(), MODES[mode]), "run")))
print(*(run() for run in runs * 2))
