"""made_up.py PROFILE FORMULAS COUNTED [RANK:]EVENT=COUNT...: gives a real profile the counts of a
processor that is not here. FORMULAS are a plan's, between semicolons. Each rank gets each event, unless a
rank is named, as if it had had a counter for the share COUNTED of the time."""
import sys

import h5py
import numpy as np


def replace(file, name, values, dtype=None):
    attributes, dtype = dict(file[name].attrs), dtype or file[name].dtype
    del file[name]
    file.create_dataset(name, data=np.array(values, dtype=dtype)).attrs.update(attributes)


def texts(file, name, values):
    replace(file, name, [value.encode() for value in values], f"S{max(map(len, values))}")


def main(path, formulas, counted, *counts):
    formulas = [text for text in formulas.split(";") if text]
    quantities = [("counter_formulas", "ranks", "count"), ("counters", "count", "count"),
                  ("counters", "enabled_time", "ns"), ("counters", "waiting_time", "ns")]
    events = [(int(name.split(":")[0]) if name[0].isdigit() else None, name.lstrip("0123456789:"),
               int(float(count))) for name, count in (item.rsplit("=", 1) for item in counts)]
    subjects = sorted({"cpu_time", *formulas, *(name for _, name, _ in events)})
    with h5py.File(path, "r+") as file:
        entries, firsts, sizes = [], [], []
        for rank, time in zip(file["ranks/rank"][:], map(int, file["ranks/cpu_time"][:])):
            own = [(0, text, place, 1) for place, text in enumerate(formulas)] + [(2, "cpu_time", 0, time)]
            for only, name, count in events:
                if only in (None, rank):
                    waiting = int(time * (1 - float(counted)))
                    own += [(1, name, 0, count), (2, name, 0, time), (3, name, 0, waiting)]
            own = sorted((quantity, subjects.index(name), number, amount)
                         for quantity, name, number, amount in own if amount)
            firsts.append(len(entries))
            sizes.append(len(own))
            entries += own
        for column, values in zip(("ledger", "name", "unit"), zip(*quantities)):
            texts(file, f"quantities/{column}", values)
        texts(file, "subjects/name", subjects)
        for column, values in zip(("quantity", "subject", "number", "amount"), zip(*entries)):
            replace(file, f"entries/{column}", values)
        replace(file, "entries/thread", [0] * len(entries))
        replace(file, "ranks/first_entry", firsts)
        replace(file, "ranks/entry_count", sizes)


if __name__ == "__main__":
    main(*sys.argv[1:])
