"""Statistics by numpy, straight from the samples that went in."""
import collections

import numpy as np

import spools
import tables

PLACEHOLDERS = {spools.UNSAMPLED: "<unsampled>", spools.TRUNCATED: "<truncated>",
                spools.ANONYMOUS: "<anonymous>"}
FIGURES = ("sum", "mean", "stddev", "cv", "min", "max", "min_rank", "max_rank", "min_thread", "max_thread")


def namer(program):
    table = spools.symbols(program)

    def name(frame):
        module, address = frame
        return PLACEHOLDERS.get(module) or next(key for key, (start, size) in table.items()
                                                if start <= address < start + size)
    return name


def places_by_function(frames, name):
    return name(frames[-1]), {name(frame) for frame in frames}


def places_by_context(frames, name):
    """A context is the chain of call instructions, and the function at its end."""
    contexts = [(tuple(frames[:depth]), name(frame)) for depth, frame in enumerate(frames)]
    return contexts[-1], set(contexts)


def figures(amounts, members):
    floats = amounts.astype(np.longdouble)
    low, high = members[amounts.argmin()], members[amounts.argmax()]
    return dict(zip(FIGURES, (floats.sum(), floats.mean(), floats.std(),
                              floats.std() / floats.mean() if amounts.any() else np.nan,
                              int(amounts.min()), int(amounts.max()), low[0], high[0], low[1], high[1])))


def expected(population, places_of, name):
    """`population` maps (rank, thread) to samples. Returns {place: (exclusive, inclusive)}."""
    members = sorted(population)
    amounts = collections.defaultdict(lambda: np.zeros((2, len(members)), np.uint64))
    for column, member in enumerate(members):
        for sample in population[member]:
            own, enclosing = places_of(sample.frames, name)
            amounts[own][0, column] += np.uint64(sample.time)
            for place in enclosing:
                amounts[place][1, column] += np.uint64(sample.time)
    return {place: [figures(side, members) for side in sides] for place, sides in amounts.items()}


def stored_places(path, table):
    """What each row of the functions or contexts is called in `expected`."""
    functions = [function.name for function in tables.read(path, "functions")]
    if table == "functions":
        return functions
    kinds = {2: spools.ANONYMOUS, 3: spools.UNSAMPLED, 4: spools.TRUNCATED}
    contexts, places = tables.read(path, "contexts"), {}
    for point, frames in zip(tables.read(path, "points"), tables.call_paths(path)):
        calls = tuple(frame if frame[0] >= 0 else (kinds[frame[1]], 0) for frame in frames[:-1])
        places[point.context] = (calls, functions[contexts[point.context].function])
    return places


def ready_made(path, table, step):
    return {getattr(row, table[:-1]): [{figure: getattr(row, f"{side}_{figure}") for figure in FIGURES[:8]}
                                       for side in ("exclusive", "inclusive")]
            for row in tables.read(path, f"statistics/{table}") if row.step == step}


def tallied(path, table, step, *options):
    def side(words):
        return dict(zip(FIGURES, [*map(float, words[:4]), *map(int, words[4:])]))

    rows = (line.split() for line in spools.stage(*options, "tally", path, step).splitlines())
    return {int(row[1]): [side(row[2:12]), side(row[12:])] for row in rows if row[0] == table}


def compare(path, table, found, population, program):
    places = stored_places(path, table)
    places_of = places_by_function if table == "functions" else places_by_context
    wanted = expected(population, places_of, namer(program))
    assert len(found) == len(wanted) > 5, (len(found), len(wanted))
    for row, sides in found.items():
        for got, want in zip(sides, wanted[places[row]]):
            for figure, value in got.items():
                if isinstance(value, int):
                    assert value == want[figure], (places[row], figure, got, want)
                else:
                    np.testing.assert_allclose(value, float(want[figure]), rtol=1e-12, err_msg=figure)
