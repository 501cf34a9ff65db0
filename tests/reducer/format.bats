#!/usr/bin/env bats
load helpers

SAMPLE=$ROOT/tests/data/profile-1.h5

# Runs Python on `file`, an open copy of the sample.
alter() {
    cp "$SAMPLE" profile.h5
    python <<END
import h5py
with h5py.File("profile.h5", "r+") as file:
    $1
END
}

refused() {
    run -1 "$STAGE" read "${2-profile.h5}"
    [[ $output == *"$1"* ]]
}

# is_read_whole SAMPLE SHA256 COLUMNS. A released sample is never made again: every later release must pass this
# with the same bytes.
is_read_whole() {
    [ "$(sha256sum <"$1")" = "$2  -" ]
    "$STAGE" -n merge profile.h5 "$1"
    python "$1" "$3" <<'END'
import numpy
stored, copied = tables.columns(sys.argv[1]), tables.columns("profile.h5")
assert len(stored) == int(sys.argv[2])
for name, column in stored.items():
    if column.dtype.kind == "f":
        numpy.testing.assert_allclose(copied[name], column, rtol=1e-14, err_msg=name)
    else:
        assert copied[name].tolist() == column.tolist(), name
END
}

@test "the stored sample of format 1 with every analysis is read whole" {
    local sample=$ROOT/tests/data/profile-1-analyses.h5 view
    is_read_whole "$sample" 9e8e9440c27390a913c0400a0c4e578dd4c63bd187f5a6c766deff2da1c90ace 190
    for view in 'mpi:MPI_Allreduce,6,48,' 'io:out.0,0,39,2,' 'memory:,3243043,3243043,0,27,' 'waits:MPI_Init,libmpi' \
        'counters:page_faults,metric,count,2518,' 'events:page-faults,2703,'; do
        rankprof report "$sample" --view "${view%%:*}" --format csv | grep -F "${view#*:}"
    done
}

@test "the stored sample of format 1 is read whole" {
    is_read_whole "$SAMPLE" d0837e1b2931f4dff8a2b434027c1dde41e8b6c774df8b42c7ed7922731a2cdd 175
    [ "$("$STAGE" read "$SAMPLE")" = "4 ranks, 2294408000 ns in values, 2294408000 ns in statistics" ]
    run -0 rankprof report "$SAMPLE"
    [[ $output == *"job 4711"*"node n03 is missing"*compute_forces* ]]
}

@test "more metrics, a new kind of root and frames of a script need no change to the format" {
    python <<'END'
samples = [Sample(0, 5, [(spools.UNSAMPLED, 0)])]
for number, metrics in enumerate((["wall_time", "io_bytes"], ["io_bytes"])):
    part = fold(f"n{number}", [rank(number, samples, [])])
    script = tables.append(part, "modules", name="solve.py", path="/gone/solve.py")
    points = []
    for name, kind, in_module, address, naming in (("<blocked>", 5, -1, 5, 0), ("solve", 0, script, 12, 3)):
        function = tables.append(part, "functions", name=name, kind=kind, module=in_module)
        site = tables.append(part, "sites", function=function, inlined_at=-1)
        location = tables.append(part, "locations", module=in_module, address=address, site=site, naming=naming)
        points.append(tables.append(part, "points", parent=-1, location=location))
    for name, point in zip(metrics, points[-len(metrics):]):
        metric = tables.append(part, "metrics", name=name, unit="ns" if name == "wall_time" else "bytes")
        tables.append(part, "values", metric=metric, point=point, amount=100 + 200 * number)
    with tables.h5py.File(part, "r+") as file:
        file["ranks/value_count"][0] += len(metrics)
stage("merge", "profile.h5", "n0.part", "n1.part")
stage("merge", "other.h5", "n1.part", "n0.part")
metrics, functions = tables.read("profile.h5", "metrics"), tables.read("profile.h5", "functions")
found = {(metrics[row.metric].name, functions[row.function].name): (row.exclusive_sum, row.exclusive_min)
         for row in tables.read("profile.h5", "statistics/functions")}
assert found == {("cpu_time", "<unsampled>"): (10, 5), ("wall_time", "<blocked>"): (100, 0),
                 ("io_bytes", "solve"): (400, 100)}, found
END
    rankprof resolve profile.h5
    cmp profile.h5 other.h5
    run -0 rankprof report profile.h5 --view functions --metric wall_time --format csv
    [[ $output == *"<blocked>"* ]]
}

@test "tables and columns of a later release are passed over in reading, and never dropped in writing" {
    for addition in loops ranks/first_peer statistics/loops statistics/points/median; do
        alter "file['$addition'] = [1]"
        [ "$("$STAGE" read profile.h5)" = "$("$STAGE" read "$SAMPLE")" ]
        cp profile.h5 before
        run -1 rankprof resolve profile.h5
        [[ $output == *"profile.h5 holds /$addition, which this rankprof does not know"* ]]
        cmp profile.h5 before
    done
}

@test "the manual's example runs, and prints what the manual shows" {
    cp "$SAMPLE" profile.h5
    block() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/ { /^\`\`\`/!p; }" "$ROOT/docs/database.md"; }
    run -0 "$PYTHON" <(block python)
    [ -n "$output" ]
    [ "$output" = "$(block text)" ]
}

@test "the manual names every column, and h5dump reads them all with built-in filters" {
    "$STAGE" merge profile.h5 "$SAMPLE"
    h5dump profile.h5 >/dev/null
    python "$ROOT/docs/database.md" <<'END'
import h5py, re
sections = re.split(r"^### ", open(sys.argv[1]).read(), flags=re.M)

def check(path, item):
    if isinstance(item, h5py.Dataset):
        table, column = path.rsplit("/", 1)
        section = next(text for text in sections if f"`/{table}`" in text.splitlines()[0])
        assert f"`{column}`" in section or f"`{re.sub('^(ex|in)clusive_', '', column)}`" in section, path
        assert item.compression in (None, "gzip"), path
        assert "unit" in item.attrs or not re.search("time$|_sum$|rss|^start$", column), path

with h5py.File("profile.h5") as file:
    assert file.attrs["format_version"] == 1
    file.visititems(check)
END
}

@test "a profile is read while another process holds a lock on it" {
    cp "$SAMPLE" profile.h5
    flock --exclusive profile.h5 "$STAGE" read profile.h5
}

@test "a profile that other tools have repacked or edited reads the same" {
    h5repack -f NONE -l CONTI "$SAMPLE" repacked.h5
    alter 'del file["job/user"]; file["job/user"] = tables.np.array([b"somebody"])'
    [ "$("$STAGE" read repacked.h5)" = "$("$STAGE" read "$SAMPLE")" ]
    [ "$("$STAGE" read profile.h5)" = "$("$STAGE" read "$SAMPLE")" ]
}

@test "foreign files are refused as such" {
    echo text >profile.h5
    refused "profile.h5 is not a rankprof profile: it is not an HDF5 file"
    mkfifo pipe
    refused "pipe is not a rankprof profile" pipe
    refused "cannot open absent: No such file or directory" absent
    alter 'del file.attrs["format"]'
    refused "profile.h5 is not a rankprof profile: it is another program's HDF5 file"
}

@test "a newer format is refused with both versions" {
    alter 'file.attrs["format_version"] = 2'
    refused "profile.h5 has format version 2, which needs a newer rankprof: this one reads up to version 1"
}

@test "a file that contradicts itself is refused with the column at fault" {
    alter 'del file["sites/line"]'
    refused "profile.h5 is damaged: /sites/line is missing"
    alter 'del file["sites/line"]; file["sites/line"] = [1]'
    refused "/sites/line has the wrong length"
    alter 'del file["sites/file"]; file.create_dataset("sites/file", (2**40,), "S9", chunks=True)'
    refused "/sites/file has the wrong length"
    alter 'del file["job/id"]; file["job/id"] = [1.5]'
    refused "/job/id has the wrong type"
    alter 'file["points/parent"][1] = 1'
    refused "/points/parent is out of range"
    alter 'file["values/point"][0] = 10**6'
    refused "/values/point is out of range"
    alter 'file["statistics/contexts/exclusive_sum"][0] = -1'
    refused "/statistics/contexts/exclusive_sum is out of range"
    alter 'file["ranks/first_value"][0] = 2**63'
    refused "lies beyond the end of /values"
    alter 'file["steps/rank_count"][0] += 1'
    refused "/steps does not agree with /ranks"
    alter 'n = 2000; del file["sites"]
    for name, column in dict(file=tables.np.full(n, b"a.c"), line=[1] * n, function=[0] * n, inlined_at=range(-1, n - 1)).items():
        file["sites/" + name] = column'
    refused "/sites/inlined_at nests deeper than 1000"
}

@test "a flipped byte or a cut end gives a refusal or the same figures, never others" {
    python "$SAMPLE" "$STAGE" <<'END'
import random, subprocess
whole, draw, refusals = open(sys.argv[1], "rb").read(), random.Random(1), 0
stage("merge", "wanted.h5", sys.argv[1])
for attempt in range(120):
    damaged, at = bytearray(whole), draw.randrange(len(whole))
    damaged[at] ^= 1 << draw.randrange(8)
    with open("profile.h5", "wb") as file:
        file.write(damaged if attempt % 10 else whole[:at])
    read = subprocess.run([sys.argv[2], "read", "profile.h5"], capture_output=True, text=True)
    if read.returncode == 0:
        stage("merge", "got.h5", "profile.h5")
        assert open("got.h5", "rb").read() == open("wanted.h5", "rb").read(), at
    else:
        assert read.returncode == 1 and read.stderr.count("\n") == 1 and "profile.h5 is " in read.stderr, (at, read)
        refusals += 1
assert refusals > 60
END
}

@test "rankprof loads neither a network library nor an OpenMP runtime as it starts" {
    run -0 ldd "$PREFIX/bin/rankprof"
    [[ $output == *libdw* && ! $output =~ curl|krb5|gnutls|gomp ]]
}
