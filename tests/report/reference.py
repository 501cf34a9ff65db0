"""What the views must show of seeded random ranks, computed from the samples alone."""
import collections
import statistics

import spools
from reports import near

RANKS, HOSTS = 7, 3
PSEUDO = {spools.UNSAMPLED: "<unsampled>", spools.TRUNCATED: "<truncated>", spools.ANONYMOUS: "<anonymous>"}

Sample = collections.namedtuple("Sample", "rank thread seconds names")


def draw(program):
    return spools.random_ranks(5, program, RANKS, times=(10**6, 2 * 10**6, 10**9 + 7))


def make(program, output):
    spools.stage("merge", output, *spools.deal(draw(program), HOSTS))


def samples_of(program, step):
    names = {address: name for name, (start, size) in spools.symbols(program).items()
             for address in range(start, start + size)}
    return [Sample(rank["rank"], sample.thread, sample.time / 1e9,
                   tuple(PSEUDO.get(module) or names[address] for module, address in sample.frames))
            for rank in draw(program) if rank["step"] == step for sample in rank["samples"]]


# The options, which samples they let through, and the member of the population that a sample belongs to.
SELECTIONS = [
    ([], lambda sample: True, lambda sample: sample.rank),
    (["--rank", "1-5/2,6"], lambda sample: sample.rank in (1, 3, 5, 6), lambda sample: sample.rank),
    (["--node", "n[0,2]"], lambda sample: sample.rank % HOSTS != 1, lambda sample: sample.rank),
    (["--thread", "0,2"], lambda sample: sample.thread != 1, lambda sample: sample.rank),
    (["--over", "threads", "--rank", "2-6"], lambda sample: sample.rank >= 2,
     lambda sample: (sample.rank, sample.thread)),
]


def check_statistics(row, side, samples, member_of, counts):
    """`counts` says whether a sample belongs to the row."""
    amounts = dict.fromkeys(sorted(map(member_of, samples)), 0)
    for sample in filter(counts, samples):
        amounts[member_of(sample)] += sample.seconds
    values = list(amounts.values())
    expected = {"": sum(values), "_mean": statistics.fmean(values), "_stddev": statistics.pstdev(values),
                "_min": min(values), "_max": max(values)}
    for suffix, value in expected.items():
        assert near(row[side + suffix], value), (row, side + suffix, value)
    for extreme in ("_min", "_max") if sum(values) else ():
        holder = next(member for member, value in amounts.items() if near(value, expected[extreme], 1e-10))
        assert row[f"{side}{extreme}_rank"] == (holder[0] if isinstance(holder, tuple) else holder), row


def paths_of(tree):
    """For each row of a tree, the names from its root."""
    paths = []
    for row in tree:
        paths.append((paths[row["parent"]] if row["depth"] else ()) + (row["function"] or row["module"],))
    return paths
