"""Reads and alters a profile with h5py alone."""
import collections

import h5py
import numpy as np


def read(path, table):
    """Returns the table's rows as named tuples."""
    with h5py.File(path, "r") as file:
        columns = {name: [item.decode(errors="replace") if isinstance(item, bytes) else item
                          for item in column[:].tolist()] for name, column in file[table].items()}
    row = collections.namedtuple("Row", columns)
    return [row(*fields) for fields in zip(*columns.values())]


def append(path, table, /, **fields):
    """Adds a row, which is 0 or empty but for the fields given, and returns its number."""
    with h5py.File(path, "r+") as file:
        for name, column in list(file[table].items()):
            is_text, old = column.dtype.kind == "S", column[:]
            new = np.array([fields.get(name, "").encode()] if is_text else [fields.get(name, 0)],
                           None if is_text else column.dtype)
            del file[table][name]
            file[table][name] = np.concatenate([old, new])
    return len(old)


def columns(path):
    """All that the file holds."""
    found = {}
    with h5py.File(path, "r") as file:
        file.visititems(lambda name, item: found.update({name: item[:]} if hasattr(item, "dtype") else {}))
    return found


def function_names(path="profile.h5"):
    return {function.name for function in read(path, "functions")}


def frames(path="profile.h5"):
    """For each address, its (function, file, line) from the innermost inlined frame outwards."""
    sites, functions = read(path, "sites"), read(path, "functions")

    def chain(row):
        site = sites[row]
        outer = chain(site.inlined_at) if site.inlined_at >= 0 else []
        return [(functions[site.function].name, site.file, site.line)] + outer

    return {location.address: chain(location.site) for location in read(path, "locations")}


def call_paths(path):
    """For each point, its (module's row, address) from the root."""
    locations, paths = read(path, "locations"), []
    for point in read(path, "points"):
        location = locations[point.location]
        callers = paths[point.parent] if point.parent >= 0 else ()
        paths.append((*callers, (location.module, location.address)))
    return paths
