"""Makes spools with known contents, and runs the reducer's stages on them."""
import collections
import json
import os
import random
import re
import shutil
import subprocess

TOOLS = os.path.join(os.environ["BUILD"], "tests", "reducer")
START = 1_800_000_000 * 10**9
UNSAMPLED, TRUNCATED, ANONYMOUS = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD

# `frames` are (module, address), outermost first.
Sample = collections.namedtuple("Sample", "thread time frames")
Track = collections.namedtuple("Track", "thread module activity shift times")


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def stage(*arguments):
    return output_of(os.path.join(TOOLS, "stage"), *map(str, arguments))


def module(path):
    """Describes a binary as the collector would."""
    found = re.search(r"Build ID: (\w+)", output_of("readelf", "-n", path))
    if found:
        return {"path": os.path.abspath(path), "build_id": list(bytes.fromhex(found.group(1)))}
    status = os.stat(path)
    return {"path": os.path.abspath(path), "size": status.st_size, "mtime": status.st_mtime_ns}


def symbols(path):
    """The address and size of each function, as binutils gives them."""
    rows = (line.split() for line in output_of("nm", "-S", "--defined-only", path).splitlines())
    return {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4 and row[2] in "tTW"}


def rank(number, samples, modules, step="0", **rest):
    return {"step": step, "rank": number, "start": START, "end": START + 10**9, "modules": modules,
            "samples": samples, **rest}


def write_spool(folder, ranks):
    shutil.rmtree(folder, ignore_errors=True)
    os.makedirs(folder)
    files = [{**given, "file": f"{folder}/{given['step']}.{given['rank']}.raw",
              "samples": [sample._asdict() for sample in given["samples"]]} for given in ranks]
    subprocess.run([os.path.join(TOOLS, "make_raw")], input=json.dumps(files), text=True, check=True)


def fold(host, ranks, *options, name=None):
    """Returns the part's path."""
    name = name or host
    write_spool(f"{name}.spool", ranks)
    stage(*options, "fold", f"{name}.spool", host, f"{name}.part")
    return f"{name}.part"


def random_ranks(seed, program, count, steps=("0", "1"), times=(1, 2, 3, 10**9 + 7, 3 * 10**15), most=40):
    """Ranks with recursion, several threads, many ties, and places that only some of them reach."""
    draw = random.Random(seed)
    places = [(0, start + offset) for name, (start, _) in sorted(symbols(program).items())
              if name.startswith("leaf") for offset in (0, 1)]
    paths = [[draw.choice(places) for _ in range(draw.randint(1, 6))] for _ in range(most)]
    paths += [[(UNSAMPLED, 0)], [(TRUNCATED, 0), places[0]], [places[1], (ANONYMOUS, 0)]]
    modules = [module(program)]

    def samples():
        common = [Sample(0, draw.choice(times), paths[0])]
        return common + [Sample(draw.randrange(3), draw.choice(times), draw.choice(paths))
                         for _ in range(draw.randrange(most))]

    return [rank(number, samples(), modules, step, size=count, start=START + index)
            for index, step in enumerate(steps) for number in range(count)]


def deal(ranks, hosts):
    """Folds the ranks on nodes that got them in turn, the last node first."""
    return [fold(f"n{host}", [each for each in ranks if each["rank"] % hosts == hosts - 1 - host])
            for host in range(hosts)]


def sample_everywhere(program, names, output="profile.h5", symbols_from=None):
    """Makes a profile with a sample at every byte of the named functions."""
    table = symbols(symbols_from or program)
    samples = [Sample(0, 10**6, [(0, address)]) for name in names
               for address in range(table[name][0], sum(table[name]))]
    stage("merge", output, fold("n0", [rank(0, samples, [module(program)])]))
