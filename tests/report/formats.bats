#!/usr/bin/env bats
# The formats, the terminal, untrusted names, --redact, and what is refused.
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    mkdir secret-folder
    compile secret-folder/alone alone cc
    profile results secret-folder/alone secret-argument
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR/results/profile.h5" .
}

# refuses STATUS TEXT ARGUMENT...
refuses() {
    run "-$1" --separate-stderr rankprof report "${@:3}"
    # shellcheck disable=SC2154 # set by bats
    contains "$stderr" "$2"
    [[ -z $output ]]
}

@test "the fixed columns come first, and a folder and its file give the same rows" {
    local spread=(mean stddev cv min max min_rank max_rank) IFS=,
    local columns=(function module file line exclusive inclusive "${spread[@]/#/exclusive_}" "${spread[@]/#/inclusive_}")
    [[ $(rankprof report profile.h5 --view functions --format csv) == "${columns[*]},"* ]]
    [[ $(rankprof report profile.h5 --view ranks --format csv) == rank,host,elapsed,cpu_time,max_rss,* ]]
    same "$(rankprof report "$BATS_FILE_TMPDIR/results/" -v FUNCTIONS -f CSV)" \
        "$(rankprof report profile.h5 -v functions -f csv)"
}

@test "options as people type them give what the plain ones do" {
    python <<'END'
METHOD = b"geo::Box<std::pair<int, int> >::leaf<long>(long) const"
OTHER = b"std::sort<Box::leaf()::<lambda(int)> >(int*)"
change("profile.h5", "functions/name", lambda name: {b"leaf": METHOD, b"direct": OTHER}.get(name, name))
for plain, *others in [
        ("-v top-down --depth 2", "-v topdown --depth 2", "-v TOP_DOWN --depth 2", "--depth 2"),
        ("-v functions", "-v functions -i --exclusive", "-v functions -r 0 -r 7", "-v functions --rank [0-3]"),
        ("--module libc.so.6", "--module libc"),
        ("--function geo::Box*", "--function leaf", "--function Box::leaf", "--function leaf<long>", "--function LEAF")]:
    expected = report("profile.h5", "-f", "csv", *plain.split())
    assert expected.count("\n") > 1
    for other in others:
        assert report("profile.h5", "-f", "csv", *other.split()) == expected, other
change("profile.h5", "functions/name", lambda name: b"solve::operator()" if name == METHOD else name)
assert rows("profile.h5", "hotspots", "--function", "operator()")[0]["label"] == "solve::operator()"
notes = report("profile.h5", "-v", "source", "-f", "gcc").splitlines()
assert notes and all(re.search(r": note: Self .*, Total [\d.]+%", note) for note in notes), notes
END
}

@test "CSV, JSON and XML hold the same cells in every view" {
    python <<'END'
from xml.etree import ElementTree
def agree(value, text):
    return not text if value is None else value == text if isinstance(value, str) else near(value, float(text))
for view in VIEWS:
    data, table = rows("profile.h5", view), csv_rows("profile.h5", view)
    root = ElementTree.fromstring(report("profile.h5", "--view", view, "--format", "xml"))
    data, elements = ([data], [root]) if view == "summary" else (data, list(root))
    assert root.tag == view and (data or view == "findings")
    for row, line, element in zip(data, table, elements, strict=True):
        assert all(agree(row[key], line[key]) and agree(row[key], element.get(key)) for key in line), (row, line)
assert len(rows("profile.h5", "functions", "--top", "2")) == 2
END
}

@test "text fits the terminal, and has colour only on one" {
    python <<'END'
change("profile.h5", "functions/name", lambda name: b"space::Box<int, std::vector<int>>::" + name * 9 + b"(int)")
for view in VIEWS:
    for columns in (60, 80, 132):
        text = on_terminal("profile.h5", "--view", view, columns=columns)
        assert "\033[" in text
        # A path stays whole, so that it can be copied.
        assert all(len(line) <= columns or " " not in line.strip()
                   for line in uncoloured(text).replace("\r", "\n").splitlines()), text
    assert "\033" not in report("profile.h5", "--view", view, TERM="xterm")
assert "\033[1m" not in on_terminal("profile.h5", NO_COLOR="1")
assert "% of CPU time sampled" in on_terminal("profile.h5", "--view", "ranks", "--format", "csv")
END
}

@test "names stay text in every view and format" {
    python <<'END'
from xml.etree import ElementTree
NAME = '=1+1,"<b>&amp;\033[31m\n\u202eé'
for column in ("functions/name functions/file sites/file sources/file sources/text modules/name nodes/name "
               "job/name job/command job/ending steps/program ranks/program").split():
    change("profile.h5", column, lambda text: NAME.encode() + b"\xff" + text.replace(b"/", b"_"))
for view, form, text in every_report("profile.h5"):
    assert not re.search("[\0-\t\v-\x1f\u202e]", text), (view, form)
    if form == "xml":
        assert not list(ElementTree.fromstring(text).iter("b"))
    elif form == "json":
        json.loads(text)
    elif form == "gcc":
        assert all(": note: " in line for line in text.splitlines()), text
    elif form == "csv":
        table = list(csv.reader(io.StringIO(text)))
        assert len({len(line) for line in table}) == 1 and len(table) == text.count("\n")
        assert not [cell for line in table for cell in line if cell.startswith("=")]
assert csv_rows("profile.h5", "functions")[0]["function"] == '\'=1+1,"<b>&amp;?[31m????é?leaf'
END
}

@test "--redact leaves out source, folders, arguments and user names, and changes no number" {
    python <<'END'
change("profile.h5", "job/user", lambda _: b"secret-user")
change("profile.h5", "modules/problem", lambda _: b"cannot read /home/secret-user/secret folder/alone")
SECRETS = ["secret-folder", "secret-argument", "secret-user", "the hot line", os.environ["ROOT"] + "/"]
plain = "".join(text for *_, text in every_report("profile.h5"))
assert all(secret in plain for secret in SECRETS)
os.rename("profile.h5", "secret.h5")
for view, form, text in every_report("secret.h5", "--redact"):
    assert not any(secret in text for secret in ["secret", *SECRETS]), (view, form, text)
kept = [[(row["function"], row["exclusive"]) for row in rows("secret.h5", "functions", *options)]
        for options in ([], ["--redact"])]
assert kept[0] == kept[1]
END
}

@test "a damaged, foreign or newer database is refused, and says which it is" {
    echo text >text.h5
    head -c 3000 profile.h5 >cut.h5
    mkdir empty
    python <<'END'
import h5py, shutil
h5py.File("foreign.h5", "w").close()
with h5py.File(shutil.copy("profile.h5", "newer.h5"), "r+") as file:
    file.attrs.modify("format_version", 99)
change(shutil.copy("profile.h5", "wild.h5"), "contexts/function", lambda _: 10**6)
END
    refuses 1 "not a rankprof profile" text.h5
    refuses 1 "another program's HDF5 file" foreign.h5
    refuses 1 "cut.h5 is damaged" cut.h5
    refuses 1 "wild.h5 is damaged" wild.h5 --view functions
    refuses 1 "needs a newer rankprof" newer.h5
    refuses 1 "holds no profile.h5" empty
    refuses 1 "No such file" absent
}

@test "a mistake is refused with the nearest valid choice" {
    refuses 2 "did you mean 'functions'" profile.h5 --view fuctions
    refuses 2 "did you mean 'json'" profile.h5 --format jsno
    refuses 2 "did you mean '--rank'" profile.h5 --rnak 0
    refuses 2 "--top takes a number" profile.h5 --top -3
    refuses 2 "--threshold takes a percentage" profile.h5 --threshold 200
    refuses 2 "--function does not apply to the timeline view" profile.h5 --view timeline --function leaf
    refuses 2 "--inclusive does not apply to the cores view" profile.h5 --view cores --module alone --inclusive
    refuses 2 "--module does not apply to the steps view" profile.h5 --view steps --module alone
    refuses 2 "--threshold applies to the views top-down" profile.h5 --view functions --threshold 5
    refuses 2 "name one results folder"
    refuses 1 "it has rank 0" profile.h5 --rank 5
    refuses 1 "--rank" profile.h5 --rank 5-
    refuses 1 "did you mean 'alone'" profile.h5 --module aloen
    refuses 1 "no function matches" profile.h5 --function nothing
    refuses 1 "no node matches" profile.h5 --node nowhere
    refuses 1 "nothing was measured in thread 9" profile.h5 --thread 9
    refuses 1 cpu_time profile.h5 --metric cycles
    refuses 1 "unknown step" profile.h5 --step 7
    refuses 1 "needs source lines" profile.h5 --view ranks --format gcc
}

@test "long work shows its progress on a terminal" {
    python <<'END'
make_array("array", "profile.h5", 2000)
PROGRESS = r"reading the profile.*\d%"
assert re.search(PROGRESS, on_terminal("array", until=PROGRESS))
END
}

@test "a full disk is an error" {
    run -1 sh -c 'rankprof report profile.h5 >/dev/full'
    contains "$output" "cannot write"
}

@test "the summary keeps to 30 lines however much there is to say" {
    for number in {1..12}; do
        echo "finding \"f$number\" { metric = \"ranks\" above = 0 text = \"$(printf 'Many words. %.0s' {1..60})\" }"
    done | install -m 644 /dev/stdin site.conf
    RANKPROF_CONFIG=$PWD/site.conf run -0 rankprof run -o wordy "$BATS_FILE_TMPDIR/secret-folder/alone" io
    contains "$output" Verdict "more; see --view findings"
    (($(wc -l <<<"$output") <= 30))
    (($(grep -c '^[0-9]*\. Many' wordy/report.txt) == 12))
}

@test "the manual describes every view, finding and figure" {
    local name names
    mapfile -t names < <(
        python <<<'print("\n".join(VIEWS))'
        sed -n 's/^ *{"\([a-z_]*\)", find_.*/\1/p' "$ROOT/report/findings/finder.c"
        rankprof report profile.h5 --format csv | head -n 1 | tr , '\n'
    )
    for name in "${names[@]}"; do grep -qF "\`$name\`" "$ROOT/docs/reports.md" || { echo "$name" && false; }; done
}
