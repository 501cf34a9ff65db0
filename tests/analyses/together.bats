#!/usr/bin/env bats
# One run of an MPI and OpenMP program under every analysis, in the summary, report.txt, the viewer, comparisons and
# exports.
# shellcheck disable=SC2154 # run sets stderr
load analyses

NAME='<img src=x onerror=alert(1)>"&.dat'
TITLES=(Waiting MPI I/O Heap OpenMP Counters Regions)

setup_file() {
    "$ROOT/scripts/install-node-tools"
    cd "$BATS_FILE_TMPDIR" || return
    mpicc.openmpi -O1 -fno-inline -g -fopenmp -I"$ROOT" -o everything "$BATS_TEST_DIRNAME/together/everything.c"
    export OMP_WAIT_POLICY=passive OMPI_MCA_mpi_yield_when_idle=1
    # Long findings of the site's leave the analyses' lines as little room as there can be.
    for number in {1..6}; do
        echo "finding \"f$number\" { metric = \"ranks\" above = 0 text = \"$(printf 'Many words. %.0s' {1..60})\" }"
    done | install -m 644 /dev/stdin site.conf
    local event=
    if rankprof events | grep -q '^page-faults .*sample'; then event=,page-faults@20; fi
    RANKPROF_CONFIG=$PWD/site.conf rankprof run --profile="wallclock,mpi,io,memory,openmp,counters$event" -o results \
        mpirun.openmpi -n 3 ./everything "$NAME" 1000 2>summary
    rankprof run --profile=io,quiet -o more mpirun.openmpi -n 1 ./everything "$NAME" 1010
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

python() {
    PYTHONPATH=$ROOT/tests/reducer "$PYTHON" -c "import json, re, subprocess, xml.etree.ElementTree as xml
def report(*options):
    return subprocess.check_output(['rankprof', 'report', 'results', *options], text=True)
$(cat)" "$@"
}

@test "the job's summary has a line for each analysis, the hotspots and the top finding, in 30 lines" {
    cat summary
    (($(wc -l <summary) <= 30))
    for title in Verdict "${TITLES[@]}" 1.; do grep -q "^$title " summary; done
    (($(grep -cE '^ *[0-9.]+%  ' summary) >= 3))
    grep -q '^I/O .*97.7 KiB written' summary
}

@test "the summary's last line opens the view that its top finding advises" {
    rankprof run --profile=io -o tiny dd if=/dev/zero of=bytes bs=1 count=200000 status=none 2>tiny.summary
    python <<'END'
for results, summary in ("results", "summary"), ("tiny", "tiny.summary"):
    more = open(summary).read().split("More: ")[1]
    subprocess.run(more, shell=True, check=True)
    top = json.loads(subprocess.check_output(["rankprof", "report", results, "--format", "json"]))["findings"][0]
    advised = re.findall(r"--view ([a-z-]+)", top["advice"] or "")
    view = more.split("--view ")[1].split()[0]
    assert view == advised[0] if advised else view in ("top-down", "waits", "mpi", "io", "memory", "openmp"), (more, top)
END
    run ! grep -E '^(MPI|Heap|Regions) ' tiny.summary
}

@test "JSON and XML carry the lines, and stay well formed with events for columns" {
    python "${TITLES[@]}" <<'END'
import sys
lines = {row["analysis"]: row["text"] for row in json.loads(report("--format", "json"))["analyses"]}
assert set(sys.argv[1:]) <= set(lines), lines
assert lines == {row.get("analysis"): row.get("text") for row in xml.fromstring(report("--format", "xml")).find("analyses")}
assert all(" ".join(text.split()) in " ".join(report().split()) for text in lines.values())
names = json.loads(report("--view", "counter-ranks", "--format", "json"))[0]
attributes = xml.fromstring(report("--view", "counter-ranks", "--format", "xml"))[0].attrib
assert "rusage::waits" in names and int(attributes["rusage_x003A__x003A_waits"]) == names["rusage::waits"]
END
}

@test "report.txt has each view of an analysis as the command shows it" {
    python <<'END'
import os
os.environ["COLUMNS"] = "110"
text = open("results/report.txt").read()
for view in "waits mpi mpi-sites mpi-sizes mpi-peers io memory resident openmp locks counters regions".split():
    assert report("--view", view).split("\nQuality: ")[0] in text, view
END
    COLUMNS=75 rankprof report results --view io | grep -F " ..." | grep -F "/$NAME"
    run ! grep -E '^(MPI functions|Locks|Heap of)' more/report.txt
}

@test "the viewer has each analysis's tables and charts, and the code in each metric" {
    COLUMNS=1000 node "$ROOT/tests/viewer/analyses.js" results "$NAME"
}

@test "every metric of the analyses has a name in English, and its total in an export" {
    python <<'END'
import tables
for metric in tables.read("results/profile.h5", "metrics"):
    if metric.name == "page-faults" or metric.name.startswith("region:"):
        continue
    title = report("--view", "functions", "--metric", metric.name, "--top", "1").split("\n")[0]
    assert not re.search("_| events? in ", title), title
    rows = json.loads(report("--view", "functions", "--metric", metric.name, "--format", "json"))
    folded = subprocess.check_output(["rankprof", "export", "results", "--format", "folded", "--metric", metric.name], text=True)
    total = sum(int(line.rsplit(" ", 1)[1]) for line in folded.splitlines())
    assert total == round(sum(row["exclusive"] for row in rows) * (1e9 if metric.unit == "ns" else 1)), metric
END
    run -0 rankprof report results --metric io_bytes_written --view source
    [[ ${lines[0]} == "Source: 97.7 KiB written in 3 ranks"* && $output == *"if (write(file"* ]]
    run -0 rankprof report results --metric mpi_bytes --view imbalance
    [[ ${lines[2]} == *MPI_Sendrecv* && $output == *"not sampled"* ]]
}

@test "a comparison of exact counts has no noise to hide a small change behind" {
    run -3 rankprof diff results more --metric io_calls --function save --fail-above 0.5
    [[ ${lines[0]} == "Verdict  I/O calls in and under the chosen functions"* && $output == *" +10 "*"+1.0%"* ]]
    run -0 rankprof diff results more --metric io_bytes_written
    [[ $output == *"97.7 KiB written"*"+0.98 KiB"* ]]
}

@test "a metric that a step lacks is refused, with the way to get it" {
    run -1 rankprof report more --metric mpi_bytes
    [[ $output == *"did not measure mpi_bytes; add 'mpi' to its profile"* ]]
    run -1 rankprof diff results more --metric wall_time
    [[ $output == *"more: "*"add 'wallclock'"* ]]
}
