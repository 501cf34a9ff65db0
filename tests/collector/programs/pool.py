"""numpy in the forked and the spawned workers of multiprocessing."""
import multiprocessing

import numpy


def work(seed):
    values = numpy.random.default_rng(seed).random(800_000)
    return round(float(numpy.sort(values)[1000]), 6)


if __name__ == "__main__":
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(2) as pool:
            print(pool.map(work, range(4)))
