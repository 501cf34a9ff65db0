#!/usr/bin/env bats
# A site that confines its jobs, and that upgrades and uninstalls while they run.
# shellcheck disable=SC2016,SC2154
load cluster

CONTROLLERS=(freezer cpuset)
OWN_CGROUP=rankprof-test-${BATS_RUN_TMPDIR##*-}

has_cgroups() { [[ -w /sys/fs/cgroup/freezer/tasks && -w /sys/fs/cgroup/cpuset/tasks ]]; }

containers_hide_us() { [[ $PREFIX == /tmp/* || $PREFIX == /dev/shm/* ]]; }

# Each node sees a cgroup of its own as the root, and no other controllers.
confine_nodes() {
    local controller folder
    for controller in "${CONTROLLERS[@]}"; do
        for folder in "/sys/fs/cgroup/$controller/$OWN_CGROUP"{,/n1,/n2}; do
            mkdir "$folder"
            [[ $controller != cpuset ]] || cp "$folder"/../cpuset.{cpus,mems} "$folder"
        done
    done
    cat >"$CLUSTER/etc/node.sh" <<END
mount -t tmpfs tmpfs /mnt
for controller in ${CONTROLLERS[*]}; do
    mkdir /mnt/\$controller
    mount --bind /sys/fs/cgroup/\$controller/$OWN_CGROUP/\$1 /mnt/\$controller
done
mount --no-mtab --move /mnt /sys/fs/cgroup
END
    printf 'CgroupPlugin=cgroup/v1\nConstrainCores=yes\n' >"$CLUSTER/etc/cgroup.conf"
}

setup_file() {
    local settings=(PrologFlags=Contain)
    containers_hide_us || settings+=(JobContainerType=job_container/tmpfs)
    mkdir -p "$CLUSTER/etc"
    printf 'AutoBasePath=true\nBasePath=/var/spool/containers\n' >"$CLUSTER/etc/job_container.conf"
    if has_cgroups; then
        confine_nodes
        settings+=(ProctrackType=proctrack/cgroup TaskPlugin=task/cgroup)
    fi
    start_cluster "${settings[@]}"
}

remove_cgroups() { find /sys/fs/cgroup/{freezer,cpuset}/"$OWN_CGROUP" -depth -type d -delete; }

teardown_file() {
    ! has_cluster || cluster stop
    ! has_cgroups || remove_cgroups
}

@test "job_container/tmpfs: all is collected, and a program in the job's own /tmp is named" {
    ! containers_hide_us || skip "a job's own /tmp would hide the installation, $PREFIX"
    root_on n1 touch /tmp/the-nodes
    batch -N2 --profile=hotspots --wrap '[ ! -e /tmp/the-nodes ] && sbcast "$(command -v work)" /tmp/work && srun /tmp/work'
    is_finished "rankprof-$JOB"
    # The batch step is named after sbcast when that gets its only sample.
    same "$(digest "rankprof-$JOB" | sed s/sbcast/dash/)" "batch dash: 0@n1" "0 work: 0@n1 1@n2"
}

@test "cgroup plugins: a running job can be read, and a cancelled one leaves a report" {
    has_cgroups || skip "this machine has no writable cgroup v1 freezer and cpuset"
    submit -N2 --profile=hotspots --wrap 'srun cat /proc/self/cgroup; srun work wait'
    ready 2
    grep "freezer:.*/job_$JOB/step_0" "slurm-$JOB.out"
    grep "cpuset:.*/job_$JOB/step_0" "slurm-$JOB.out"
    run -0 alice rankprof report "$JOB"
    contains "$output" work_of_rank_1
    alice scancel "$JOB"
    drain_queue
    contains "$(digest "rankprof-$JOB")" "1 work: 0@n1 1@n2"
}

# Leaves RUNNING waiting for the file go, and QUEUED waiting for its nodes. Neither prints anything.
run_one_and_queue_one() {
    submit -N2 -o running.out -e running.errors --profile=out=running --wrap "srun work wait && work && srun work"
    RUNNING=$JOB
    ready 2
    submit -N2 -o queued.out -e queued.errors --profile=out=queued --wrap "srun work"
    QUEUED=$JOB
}

let_both_end() {
    touch go
    drain_queue
    job_is "$RUNNING" COMPLETED
    job_is "$QUEUED" COMPLETED
    [[ ! -s running.out && ! -s queued.out ]]
}

@test "an upgrade, with a new spool too, harms no running or queued job and loses nothing" {
    run_one_and_queue_one
    make -s -C "$BUILD" install DESTDIR="$BATS_TEST_TMPDIR" >/dev/null
    cp -r --remove-destination "$BATS_TEST_TMPDIR$PREFIX"/{bin,lib} "$CLUSTER/prefix"
    policy 'spool = "/var/spool/elsewhere"'
    let_both_end
    has_steps running "batch work: 0@n1" "0 work: 0@n1 1@n2" "1 work: 0@n1 1@n2"
    has_steps queued "batch dash: 0@n1" "0 work: 0@n1 1@n2"
}

@test "an uninstall harms no running or queued job" {
    run_one_and_queue_one
    : >"$CLUSTER/etc/plugstack.conf"
    rm -r "$CLUSTER"/prefix/{bin/rankprof,lib/rankprof}
    let_both_end
    same "$(cat running.errors queued.errors)" ""
}
