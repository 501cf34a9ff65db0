#!/usr/bin/env bats
load helpers

setup_file() {
    build_leaves
}

# make_parts NODES: n0.part and so on, from n0.spool and so on, with two steps of twelve ranks.
make_parts() {
    python "$1" <<<'deal(random_ranks(3, os.environ["LEAVES"], 12), int(sys.argv[1]))'
}

@test "any order, grouping or repetition of parts gives the same bytes" {
    make_parts 12
    "$STAGE" merge all.h5 n?.part n??.part
    "$STAGE" merge reversed.h5 n{11..0}.part
    "$STAGE" merge even.h5 n{0..11..2}.part
    "$STAGE" merge odd.h5 n{1..11..2}.part
    "$STAGE" merge tree.h5 odd.h5 even.h5
    "$STAGE" merge twice.h5 n3.part all.h5 n3.part odd.h5
    "$STAGE" merge even.h5 even.h5 n{1..11..2}.part
    taskset -c "$(one_cpu)" "$STAGE" merge one_thread.h5 n{0..11}.part
    for other in reversed tree twice even one_thread; do
        cmp all.h5 "$other.h5"
    done
}

@test "ledgers and metrics reach the database whole, whatever each rank declared and in any order of merging" {
    python <<'END'
import random
draw, expected = random.Random(11), set()
ranks = random_ranks(7, os.environ["LEAVES"], 9, steps=("0",))
forms = [{"ledger": "files", "columns": ["calls", ".private", "bytes"]}, {"ledger": "peers", "columns": ["calls"]},
         {"ledger": "", "columns": ["reads", "writes"]}, {"ledger": "notes", "columns": []}]
for each in ranks:
    each["forms"], each["amounts"] = draw.sample(forms, draw.randint(0, 4)), []
    for place, form in enumerate(each["forms"]):
        for name in draw.sample(["", "a", "b/é c", "z" * 4000], 3 if form["ledger"] else 1):
            amounts = [draw.choice([0, 1, 2**61]) for _ in form["columns"]]
            number = draw.choice([0, 2**40]) if form["ledger"] else 0
            where = {"name": name, "number": number} if form["ledger"] else {"frames": each["samples"][0].frames}
            each["amounts"].append({"form": place, "amounts": amounts, **where})
            expected |= {(each["rank"], form["ledger"], column, where.get("name"), number, amount)
                         for column, amount in zip(form["columns"], amounts) if amount and column[0] != "."}
parts = deal(ranks, 4)
stage("merge", "profile.h5", *parts)
stage("merge", "half.h5", *parts[:1:-1])
stage("merge", "tree.h5", parts[1], "half.h5", parts[0])

read = {name: tables.read("profile.h5", name) for name in "ranks entries values quantities subjects metrics".split()}
found = set()
for row in read["ranks"]:
    entries = read["entries"][row.first_entry:][:row.entry_count]
    assert entries == sorted(entries, key=lambda entry: (entry.quantity, entry.subject, entry.thread, entry.number))
    found |= {(row.rank, read["quantities"][entry.quantity].ledger, read["quantities"][entry.quantity].name,
               read["subjects"][entry.subject].name, entry.number, entry.amount) for entry in entries}
    found |= {(row.rank, "", read["metrics"][value.metric].name, None, 0, value.amount)
              for value in read["values"][row.first_value:][:row.value_count] if value.metric}
assert len(expected) > 20 and found == expected, found ^ expected
assert "b/é c" in {note.text for note in tables.read("profile.h5", "notes")}
END
    cmp profile.h5 tree.h5
}

@test "a rank that was folded while it ran counts once, as last seen" {
    python <<'END'
late = random_ranks(5, os.environ["LEAVES"], 4)
early = [{**each, "samples": each["samples"][:1], "end": each["start"] + 1} for each in late[:3]]
fold("n0", early, "-t", 5, "-j", "17", "-e", "running", name="early")
fold("n0", late, "-t", 6, "-e", "completed", name="late")
END
    "$STAGE" merge profile.h5 early.part
    "$STAGE" merge profile.h5 profile.h5 late.part
    "$STAGE" merge other.h5 late.part early.part
    cmp profile.h5 other.h5
    [ "$("$STAGE" read profile.h5)" = "$("$STAGE" read late.part)" ]
    [ "$(column job ending) $(column job id)" = "completed 17" ]
    [ -z "$(column lost rank)" ]
}

@test "two processes that claim one rank are both kept, in separate steps" {
    python <<'END'
def one(time, start):
    return [rank(0, [Sample(0, time, [(spools.UNSAMPLED, 0)])], [], start=start)]
stage("merge", "profile.h5", fold("n1", one(7, spools.START + 5)), fold("n0", one(3, spools.START)))
stage("merge", "profile.h5", "profile.h5", "n1.part")
assert [(step.name, step.cpu_time) for step in tables.read("profile.h5", "steps")] == [("0", 3), ("0#2", 7)]
END
}

@test "steps are in order of their start, with short names" {
    python <<'END'
keys = ["batch", "mpirun-1800000009.000000001-77", "10", "2", "mpirun-1800000001.000000001-99"]
ranks = [rank(0, [Sample(0, 1, [(spools.UNSAMPLED, 0)])], [], key, start=spools.START + i) for i, key in enumerate(keys)]
stage("merge", "profile.h5", fold("n0", ranks))
assert [step.name for step in tables.read("profile.h5", "steps")] == ["batch", "mpirun-1", "10", "2", "mpirun-2"]
END
}

@test "a missing node and its lost ranks are listed until its part comes" {
    make_parts 4
    "$STAGE" -m n3 merge profile.h5 n{0..2}.part
    [ "$(column nodes missing | xargs)" = "0 0 0 1" ]
    [ "$(column lost rank | xargs)" = "0 4 8 0 4 8" ]
    "$STAGE" -m n3 merge profile.h5 profile.h5 n3.part
    [ "$(column nodes missing | xargs)" = "0 0 0 0" ]
    [ -z "$(column lost rank)" ]
}

@test "ranks that were not selected are not lost" {
    python <<<'fold("n0", random_ranks(1, os.environ["LEAVES"], 8, steps=["0"])[3:4], "-r", "3,5")'
    "$STAGE" merge profile.h5 n0.part
    [ "$(column ranks rank) $(column lost rank) $(column steps size)" = "3 5 8" ]
}

@test "a damaged raw file costs that file only, with a message and a note" {
    make_parts 1
    truncate -s -64 n0.spool/0.2.raw
    : >n0.spool/1.5.raw
    echo "not ours" >n0.spool/facts
    run -0 "$STAGE" fold n0.spool n0 n0.part
    [[ $output == *"left out: 0.2.raw: it is damaged"*"left out: 1.5.raw: it is empty"*"22 ranks, 2 skipped" ]]
    "$STAGE" merge profile.h5 n0.part
    [ "$(column lost rank | xargs)" = "2 5" ]
    [[ $(column notes text) == *0.2.raw*1.5.raw* ]]
}

@test "an empty spool, and no inputs at all, give profiles that open" {
    mkdir spool
    "$STAGE" fold spool n0 n0.part
    "$STAGE" merge profile.h5 n0.part
    "$STAGE" -m n1 merge none.h5
    [ "$(column nodes name) $(column nodes name none.h5)" = "n0 n1" ]
    "$STAGE" read profile.h5
    "$STAGE" read none.h5
}

@test "a part that is cut short, or whose values are corrupt, costs that part only" {
    python <<'END'
import h5py
deal(random_ranks(3, os.environ["LEAVES"], 12, most=200), 3)
with h5py.File("n1.part") as file:
    offset = file["values/amount"].id.get_chunk_info(0).byte_offset
with open("n1.part", "r+b") as file:
    file.seek(offset + 40)
    file.write(b"damage")
os.truncate("n2.part", 5000)
END
    run -0 "$STAGE" merge profile.h5 n{0..2}.part
    [[ $output == *"n2.part is damaged"*"n1.part is damaged: /values/amount is corrupt"*"8 ranks, 2 skipped" ]]
    [ "$("$STAGE" read profile.h5)" = "$("$STAGE" read n0.part)" ]
    [[ $(column notes text) == *n1.part*n2.part* ]]
}

@test "a part that could not be read at first leaves no trace once it is merged" {
    make_parts 2
    "$STAGE" merge wanted.h5 n0.part n1.part
    mv n1.part away
    "$STAGE" merge profile.h5 n0.part n1.part
    "$STAGE" merge profile.h5 profile.h5
    [ "$(column notes text)" = "the part n1.part was left out: cannot open n1.part: No such file or directory" ]
    mv away n1.part
    "$STAGE" merge profile.h5 profile.h5 n1.part
    cmp profile.h5 wanted.h5
}

@test "a damaged earlier profile is never replaced by one that lacks its ranks" {
    make_parts 2
    "$STAGE" merge profile.h5 n0.part
    truncate -s -100 profile.h5
    cp profile.h5 before
    run -1 "$STAGE" merge profile.h5 profile.h5 n1.part
    [[ $output == *"profile.h5 is damaged"* ]]
    cmp profile.h5 before
    run -1 "$STAGE" merge to_be_renamed.h5 profile.h5 n1.part
    [ ! -e to_be_renamed.h5 ]
}

@test "a failed write names its cause, keeps the old file and leaves nothing behind" {
    make_parts 2
    mkdir results
    "$STAGE" merge results/profile.h5 n0.part
    cp results/profile.h5 before
    for blocks in 1 8 30; do
        run -1 bash -c "trap '' XFSZ; ulimit -f $blocks; exec $STAGE merge results/profile.h5 n0.part n1.part"
        [[ $output == *"cannot write results/profile.h5: File too large" ]]
    done
    cmp results/profile.h5 before
    [ "$(ls -A results)" = profile.h5 ]
    run -1 "$STAGE" merge absent/profile.h5 n0.part
    [[ $output == *"cannot write absent/profile.h5: No such file or directory" ]]
}

@test "a new profile is private whatever the umask, and a replaced one keeps its mode" {
    make_parts 1
    umask 0
    "$STAGE" merge profile.h5 n0.part
    [ "$(stat -c %a profile.h5 n0.part | xargs)" = "600 600" ]
    chmod 640 profile.h5
    "$STAGE" merge profile.h5 profile.h5
    [ "$(stat -c %a profile.h5)" = 640 ]
}

@test "copies of one build are one module, with or without a build id, and on shared storage too" {
    gcc -shared -fPIC -o on_nfs.so "$SOURCES/on_nfs.c"
    mkdir a b
    for id in sha1 none; do
        gcc -O1 -Wl,--build-id=$id -o a/leaves "$SOURCES/leaves.c"
        cp a/leaves b
        copies_are_one
        LD_PRELOAD=$PWD/on_nfs.so copies_are_one
    done
}

copies_are_one() {
    python <<'END'
frames = [(0, symbols("a/leaves")["leaf_a"][0])]
stage("merge", "profile.h5", *[fold(host, [rank(n, [Sample(0, 5, frames)], [module(f"{host}/leaves")])])
                               for n, host in enumerate("ab")])
row, = tables.read("profile.h5", "statistics/functions")
assert (row.exclusive_min, row.exclusive_sum) == (5, 10), row
END
}
