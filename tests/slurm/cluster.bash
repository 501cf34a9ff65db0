# Runs a file's tests on a throw-away Slurm cluster of its own; see scripts/cluster. Each test starts with
# no policy, in an empty folder of alice's, and fails if it leaves a node drained.
# shellcheck shell=bash disable=SC2034
load ../slurm/results

CLUSTER=$BATS_FILE_TMPDIR/cluster
POLICY=$CLUSTER/prefix/etc/rankprof.conf

cluster() { "$ROOT/scripts/cluster" "$1" "$CLUSTER" "${@:2}" 3>&-; }

# start_cluster [LINE...]: the lines are added to slurm.conf. The programs of results.bash are in PATH.
start_cluster() {
    unshare --pid --fork --mount-proc --net true 2>/dev/null || return 0
    mkdir -p "$CLUSTER/etc"
    printf '%s\n' "$@" >"$CLUSTER/etc/slurm.extra"
    cluster start $$
    install_programs "$CLUSTER/prefix/bin"
}

has_cluster() { [[ -e $CLUSTER/pid ]]; }

# enter NAME: makes a folder of alice's, which the cluster knows as $HERE, the current one.
enter() {
    HERE=/home/alice/$1
    install -d -o "$(stat -c %u "$CLUSTER/home/alice")" -g "$(stat -c %g "$CLUSTER/home/alice")" "$CLUSTER$HERE"
    cd "$CLUSTER$HERE" || return
}

setup_file() { start_cluster ""; }
teardown_file() { ! has_cluster || cluster stop; }

setup() {
    has_cluster || skip "the test cluster needs root, and the right to make namespaces"
    rm -f "$POLICY"
    enter "$BATS_TEST_NUMBER"
}

describe_cluster() {
    root_on login sh -c 'squeue; sinfo'
    tail -n 8 "$CLUSTER"/log/{slurmctld,n?}
    find . -name '*.out' -exec tail -n 30 {} +
}

teardown() {
    has_cluster || return 0
    # shellcheck disable=SC2154 # set by bats
    [[ $BATS_TEST_COMPLETED ]] || describe_cluster
    root_on login scancel --partition=main
    drain_queue
    same "$(root_on login sinfo -h --list-reasons)" ""
}

alice() { cluster run alice login "$@"; }
bob() { cluster run bob login "$@"; }
carol() { cluster run carol login "$@"; }
root_on() { cluster run root "$@"; }

# policy LINE...
policy() { printf '%s\n' "$@" | install -m 644 /dev/stdin "$POLICY"; }

# submit ARGUMENT...: as alice; sets JOB.
submit() { JOB=$(alice sbatch --parsable "$@"); }

# batch ARGUMENT...: also waits for the end of the job's epilogues.
batch() {
    submit "$@"
    drain_queue
}

queue_is_empty() { [[ -z $(root_on login squeue -h -p main) ]]; }
drain_queue() { eventually queue_is_empty; }
job_field() { root_on login squeue -h --states=all -j "$1" -o "$2"; }
job_is() { [[ $(job_field "$1" %T) == "$2" ]]; }

# The jobs' folders in the spools of n1 and n2.
spooled() { find "$CLUSTER"/n[12]/spool/rankprof -mindepth 1 -maxdepth 1 -name '[0-9]*' 2>/dev/null || true; }
spool_is_empty() { [[ -z $(spooled) ]]; }

slurm_command() { root_on login which "$1"; }

nodes_answer() { root_on login srun -N2 -D / --immediate true; }

reconfigure() {
    root_on login scontrol reconfigure
    eventually nodes_answer
    drain_queue
}
