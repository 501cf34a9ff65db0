#!/usr/bin/env bats
# Users' jobs on a real PBS that has the hooks and the default policy. Nothing here changes the site.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts are expanded in the job, and each test has its own JOB
load real

setup_file() {
    find_pbs
    [[ $ABSENT ]] || qmgr -c 'list resource profile' &>/dev/null || ABSENT="this PBS lacks rankprof's hooks"
}
teardown_file() { [[ ! $WORK ]] || rm -r "$WORK"; }
setup() { enter_work; }
teardown() { delete_jobs; }

build_with() {
    command -v "mpicc.$1" >/dev/null || skip "mpicc.$1 is not installed"
    "mpicc.$1" -O1 -g -o app "$ROOT/examples/imbalance.c" -lm
}

needs_ssh() {
    run_job 'ssh -oBatchMode=yes "$(tail -1 "$PBS_NODEFILE")" echo reached' "${TWO_NODES[@]}"
    grep -q reached out || skip "the user cannot ssh between the nodes"
}

@test "real PBS: a job ends with its three files, the notice and the summary, and its own output" {
    run_job "echo mine; echo also mine >&2; $BUSY" -l profile=hotspots
    has_results
    [[ $(<out) == mine && $(head -1 err) == "also mine" ]]
    grep -q 'gets whole nodes and is charged' err
    grep -q "^More: rankprof report $RESULTS" err
    as_user rankprof report "$JOB"
}

@test "real PBS: items follow a colon or a comma, and a mistake is refused by name" {
    local spelling
    for spelling in profile=hotspots:rank=3 profile=hotspots,rank=3 "profile='hotspots,rank=3'" rank=3,profile=HOTSPOTS; do
        submit "#" -h -l "$spelling"
        [[ $(attribute Resource_List.profile) == hotspots,rank=3 && ! $(attribute Resource_List.rank) ]]
    done
    JOB=$(printf '#!/bin/sh\n#PBS -l profile=summary,rank=3,rate=50\n' | as_user qsub -h | tee -a "$BATS_TEST_TMPDIR/jobs")
    [[ $(attribute Resource_List.profile) == summary,rank=3,rate=50 ]]
    run ! submit "#" -l profile=hotspot
    [[ $output == *"did you mean 'hotspots'"* ]]
    run ! submit "#" -l profile=hotspots -J 1-33
    [[ $output == *"at most 32 elements"* ]]
}

@test "real PBS: every kind of request gets whole nodes, and is otherwise as it was" {
    local request plain
    for request in walltime=60 select=2:ncpus=1 select=2,place=scatter:shared ncpus=48,mem=128gb mem=1gb file=1gb \
        ncpus=2,mpiprocs=2,vmem=2gb,host=n2,arch=linux nodes=2:ppn=2,mem=2gb nodes=2,ncpus=4; do
        echo "$request"
        submit "#" -h -l "$request"
        plain=$(attribute Resource_List.select | tr : '\n' | sort)
        submit "#" -h -l "$request" -l profile=hotspots
        [[ $(attribute Resource_List.place) == *excl* ]]
        [[ $(attribute Resource_List.select | tr : '\n' | sort) == "$plain" ]]
    done
}

@test "real PBS: no other job runs beside a profiled one" {
    local request host
    for request in select=1:ncpus=1 ncpus=1; do
        submit "touch $request; sleep 100" -l "$request" -l profile=hotspots
        await test -e "$request"
        host=$(attribute exec_host)
        submit "#" -l "select=1:ncpus=1:host=${host%%/*}"
        await eval '[[ $(attribute comment) ]]'
        [[ $(attribute job_state) == Q ]]
    done
}

@test "real PBS: qalter cannot take whole nodes away, but can add and remove the profile" {
    submit "#" -h -l select=1 -l place=pack:shared
    as_user qalter -l profile=hotspots "$JOB"
    [[ $(attribute Resource_List.place) == pack:exclhost ]]
    as_user qalter -l place=scatter:shared "$JOB"
    [[ $(attribute Resource_List.place) == scatter:exclhost ]]
    as_user qalter -l select=2 "$JOB"
    [[ $(attribute Resource_List.place) == scatter:exclhost ]]
    run ! as_user qalter -l profile=nonsense "$JOB"
    as_user qalter -l profile=off "$JOB"
    [[ $(attribute Resource_List.place) == scatter:shared ]]

    local change request
    for change in ncpus=2 nodes=2 mem=1gb place=shared select=1 walltime=60; do
        echo "$change"
        for request in ncpus=1 nodes=1; do
            submit "#" -h -l "$request"
            as_user qalter -l profile=hotspots "$JOB"
            as_user qalter -l "$change" "$JOB" || true
            [[ $(attribute Resource_List.place) == *excl* ]]
        done
    done
}

@test "real PBS: a job's variables arrive as they were, and its own LD_PRELOAD comes first" {
    local show='for name in QUOTES COMMAS LINES SLASHES ACCENTS; do printenv $name; done'
    export QUOTES="\"\"\" it's \"so\"" COMMAS='a,b=c,,' LINES=$'one"""\ntwo' SLASHES='a\b\\c' ACCENTS='é ü'
    LD_PRELOAD=libm.so.6 run_job "$show; printenv LD_PRELOAD" -V
    [[ $(<out) == "$(eval "$show")"$'\nlibm.so.6' && ! -s err && ! -e $RESULTS ]]
    LD_PRELOAD=libm.so.6 run_job "$show; printenv LD_PRELOAD" -V -l profile=hotspots
    [[ $(<out) == "$(eval "$show")"$'\nlibm.so.6:/'*/librankprof*.so ]]
    LD_PRELOAD=libm.so.6 run_job "pbsdsh -n 1 -- /bin/sh -c '$show; printenv LD_PRELOAD'" -V "${TWO_NODES[@]}" -l profile=hotspots
    [[ $(<out) == "$(eval "$show")"$'\nlibm.so.6:/'*/librankprof*.so ]]
}

@test "real PBS: a huge variable arrives, and no job is run with its variables lost" {
    local profile
    for profile in off hotspots; do
        HUGE=$(seq -s ' ' 15000) run_job 'printenv HUGE | cksum' -V -l profile=$profile
        [[ $(<out) == "$(seq -s ' ' 15000 | cksum)" ]]
    done
    LATIN=$'caf\xe9' run ! submit "#" -V
    [[ $output == *"not UTF-8"* ]]
}

@test "real PBS: pbsdsh's tasks are measured on the sister, and node= selects" {
    run_job "pbsdsh -- /bin/sh -c '$BUSY'" "${TWO_NODES[@]}" -l profile=hotspots
    [[ $(of_ranks rank) == "0 1" ]]
    is_on_two_hosts
    run_job "pbsdsh -- /bin/sh -c '$BUSY'" "${TWO_NODES[@]}" -l profile=hotspots,node=1
    [[ $(of_ranks rank) == 1 ]]
}

@test "real PBS: MPICH's ranks are measured on both nodes, and rank= selects" {
    build_with mpich
    needs_ssh
    # Over TCP, MPICH 4.0 now and then hangs in MPI_Finalize, profiled or not.
    local launch='UCX_TLS=self,tcp timeout 30 mpirun.mpich -f "$PBS_NODEFILE" -n 4 ./app 2'
    run_job "$launch" -l select=2:ncpus=2:mpiprocs=2,place=scatter -l profile=hotspots
    [[ $(of_ranks rank) == "0 1 2 3" ]]
    is_on_two_hosts
    run_job "$launch" -l select=2:ncpus=2:mpiprocs=2,place=scatter -l profile=hotspots:rank=3
    [[ $(of_ranks rank) == 3 ]]
    run ! grep -e 'left no data' -e ssh err
}

@test "real PBS: every analysis measures on both nodes" {
    run_job "pbsdsh -- /bin/sh -c '$BUSY; printf 12345 >>/home/$RANKPROF_PBS_USER/written'" "${TWO_NODES[@]}" \
        -l profile=wallclock:counters:page-faults@10:mpi:io:memory:openmp
    grep -E '^Heap +peak' err
    grep -E '^Counters' err
    as_user rankprof report "$JOB" --view io --format csv | grep '/written,0,10,'
    as_user rankprof report "$JOB" --view events --format csv | grep '^page-faults,[0-9]*,,2,'
}

@test "real PBS: Open MPI's ranks that ssh starts are named as missing, and the remedy works" {
    build_with openmpi
    needs_ssh
    local launch='mpirun.openmpi --hostfile "$PBS_NODEFILE" --map-by node --bind-to none --mca pml ob1 --mca btl self,tcp -n 2'
    run_job "$launch --mca plm rsh ./app 2" "${TWO_NODES[@]}" -l profile=hotspots
    grep -q 'rank 1 left no data' err
    run_job "$launch --mca plm rsh $(grep -o -e '--mca plm_rsh_agent [^ ]*' err) ./app 2" "${TWO_NODES[@]}" -l profile=hotspots
    [[ $(of_ranks rank --step mpirun-1) == "0 1" ]]
    is_on_two_hosts --step mpirun-1
    run ! grep -e 'left no data' -e ssh err
}

@test "real PBS: an array has a folder for each element" {
    run_job "$BUSY" -J 1-3 -l profile=hotspots -j oe -o 'out.^array_index^'
    local element
    for element in 1 2 3; do
        has_results "$RESULTS/$element"
        grep -q '^More: rankprof report' out.$element
    done
    [[ -s $RESULTS/report.txt ]]
    as_user rankprof report "$JOB"
    RESULTS="${JOB/[]/[2]}"
    [[ $(of_ranks rank) == 0 ]]
}

@test "real PBS: %j is an element's id without the server's name" {
    run_job "$BUSY" -J 1-2 -l profile=out=my-%j
    has_results "my-${JOB%%[*}[1]"
    has_results "my-${JOB%%[*}[2]"
}

@test "real PBS: two arrays that name one folder do not mix, and one that is deleted is reported" {
    run_job "$BUSY" -J 1-2 -l profile=out=all
    local first=${JOB%%[*}
    [[ $(readlink all/.rankprof-array) == [1-9]*" $first" ]]
    submit "$BUSY"'; rankprof job publish "$PBS_JOBID"; touch "published$PBS_ARRAY_INDEX"; sleep 100' -J 1-2 -l profile=out=all
    await test -e published1 -a -e published2
    as_user rankprof report "${JOB/[]/[2]}" | grep -F "job ${JOB%%[*}[2] "
    as_user qdel "$JOB"
    await test -e "all/$RESULTS/1/report.txt" -a -e "all/$RESULTS/2/report.txt"
    finish
    grep -F "job ${first}[2] " all/2/report.txt
    grep -F "job ${JOB%%[*}[2] " "all/$RESULTS/2/report.txt"
}

@test "real PBS: a reservation takes a profiled job if it holds whole nodes" {
    local place reservation said=()
    for place in free exclhost; do
        reservation=$(as_user pbs_rsub -I 20 -R "$(date -d '1 hour' +%m%d%H%M)" -D 60 -l select=1,place=$place)
        run submit "#" -q "${reservation%%.*}" -l profile=hotspots
        said+=("$status $output")
        as_user pbs_rdel "${reservation%% *}"
    done
    [[ ${said[0]} == [1-9]*"pbs_rsub -l place=exclhost" && ${said[1]} == "0 " ]]
}

@test "real PBS: an interactive job is told once of its whole nodes, and how to see its report" {
    printf 'cd "$PBS_O_WORKDIR"; %s; /bin/true; exit\n' "$BUSY" >typed
    { sleep 5 && cat typed && sleep 5; } | as_user script -qec 'qsub -I -S /bin/sh -l profile=hotspots' /dev/null | tee screen
    JOB=$(sed -n 's/.*waiting for job \([^ ]*\).*/\1/p' screen)
    await has_left "$JOB"
    has_results "rankprof-${JOB%%.*}"
    [[ $(grep -c 'gets whole nodes and is charged' screen) == 1 ]]
    RESULTS=$(sed -n 's/.*host: rankprof report \(.*\)\r/\1/p' screen)
    cd /
    [[ $(of_ranks rank) == 0 ]]
}

@test "real PBS: a running job is reported from any folder, and does not notice" {
    local here=$PWD
    submit "pbsdsh -- /bin/sh -c '$BUSY'; $PAUSE; pbsdsh -n 1 -- /bin/echo mine" "${TWO_NODES[@]}" -l profile=quiet:out=my-%j
    await test -e paused
    cd /
    RESULTS=$JOB
    [[ $(of_ranks rank) == "0 1" ]]
    is_on_two_hosts
    run ! as_user rankprof reduce "$here/my-${JOB%%.*}"
    [[ $output == *"still running"* ]]
    cd "$here"
    touch go
    finish
    [[ $(<out) == mine && $(<err) == "rankprof: a profiled job gets whole nodes"*there ]]
    has_results "my-${JOB%%.*}"
}

@test "real PBS: asking a running job adds no rank and no output, and an unprofiled job is left alone" {
    submit "$BUSY; $PAUSE" "${TWO_NODES[@]}" -l profile=hotspots
    await test -e paused
    [[ $(of_ranks rank) == 0 ]]
    touch go
    finish
    [[ $(of_ranks rank) == 0 && ! -s out ]]
    run ! grep -e 'did not exit' -e python err
    rm go paused

    submit "$PAUSE"'; pbsdsh -- /usr/bin/printenv PBS_TASKNUM'
    await test -e paused
    run ! as_user rankprof report "$JOB"
    [[ $output == *"is not being profiled" ]]
    touch go
    finish
    [[ $(<out) == 00000002 ]]
}

@test "real PBS: a job is resumed on both nodes from the login host, and does not notice" {
    submit "pbsdsh -- /bin/sh -c '$BUSY'; $PAUSE; pbsdsh -- /bin/sh -c '$BUSY'; echo mine" "${TWO_NODES[@]}" -l profile=paused
    await test -e paused
    [[ $(of_ranks samples) == "0 0" ]]
    as_user rankprof resume "$JOB"
    touch go
    finish
    [[ $(<out) == mine && $(of_ranks samples) == [1-9]*" "[1-9]* ]]
    grep -q "paused by the profile" err
    run ! as_user rankprof pause "$JOB"
    [[ $output == *"has ended" ]]
}

@test "real PBS: a job that ends while it is being asked ends as it would have" {
    submit "$BUSY; touch busy; until pgrep -f 'spawned.py spread' >/dev/null; do :; done; echo mine" "${TWO_NODES[@]}" -l profile=hotspots
    await test -e busy
    as_user timeout 100 rankprof report "$JOB"
    finish
    has_results
    [[ $(<out) == mine ]]
    grep -q '^rankprof: .*completed$' err
}

@test "real PBS: a running element of an array says how it can be reported" {
    submit "$BUSY; $PAUSE"'; rankprof job publish "$PBS_JOBID"; touch "published$PBS_ARRAY_INDEX"; sleep 100' -J 1-2 -l profile=hotspots
    await test -e paused
    RESULTS="${JOB/[]/[1]}"
    run ! as_user rankprof report "$RESULTS"
    [[ $output == *'run: rankprof job publish "$PBS_JOBID"'* ]]
    touch go
    await test -e published1
    [[ $(of_ranks rank) == 0 ]]
}

@test "real PBS: reduce fetches what the nodes could not write, also to another folder" {
    local spoil="pbsdsh -- /bin/sh -c '$BUSY'"'; chmod 500 rankprof-${PBS_JOBID%%.*}/.rankprof-parts'
    run_job "$spoil" "${TWO_NODES[@]}" -l profile=hotspots
    grep -q "run: rankprof reduce ${JOB%%.*}" err
    chmod 700 "$RESULTS/.rankprof-parts"
    run -0 as_user rankprof reduce "$JOB"
    [[ $output == *"running a short job"* && ! -e $RESULTS/.rankprof-parts ]]
    is_on_two_hosts

    run_job "$spoil" "${TWO_NODES[@]}" -l profile=hotspots
    local hosts
    hosts=$(rankprof-pbs nodes | cut -d' ' -f1 | paste -sd,)
    chmod 700 "$RESULTS/.rankprof-parts"
    RESULTS="else, where/it's \"<\$odd>\" & é"
    as_user rankprof reduce "$JOB" -o "$RESULTS" --nodes "$hosts"
    has_results
    is_on_two_hosts
}

@test "real PBS: a job that is deleted is reported" {
    local force
    for force in "" -Wforce; do
        submit "pbsdsh -- /bin/sh -c '$BUSY'; touch busy$force; sleep 100" "${TWO_NODES[@]}" -l profile=hotspots
        await test -e "busy$force"
        as_user qdel $force "$JOB"
        await test -e "$RESULTS/report.html"
        finish
        is_on_two_hosts
    done
}

@test "real PBS: a job that runs out of time is reported" {
    run_job "$BUSY; sleep 200" -l walltime=3 -l profile=hotspots
    has_results
    grep -q '^rankprof: .*time limit' err
}

@test "real PBS: the summary follows the job's errors wherever they go" {
    run_job "$BUSY" -l profile=hotspots -j oe
    grep -q '^More: ' out
    run_job "$BUSY" -l profile=hotspots -k oed -e direct
    grep -q '^More: ' direct
    run_job "$BUSY" -l profile=hotspots -W sandbox=PRIVATE -e sandboxed
    grep -q '^More: ' sandboxed
    run_job "$BUSY" -l "profile=quiet:out=my-%j" -e quiet
    has_results "my-${JOB%%.*}"
    run ! grep '^More: ' quiet
}

@test "real PBS: a job submitted from a profiled one inherits nothing" {
    run_job 'qsub -V -o inner -e inner.err -- /usr/bin/env >id' -l profile=hotspots
    [[ -s id ]] || skip "this PBS takes no job from its nodes"
    await has_left "$(<id)"
    grep -q ^PBS_JOBID inner
    run ! grep -e ^LD_PRELOAD -e ^RANKPROF_ <(grep -v ^RANKPROF_PBS inner)
    [[ ! -s inner.err && ! -e rankprof-$(cut -d. -f1 id) ]]
}

@test "real PBS: doctor checks every node" {
    run as_user rankprof doctor --nodes all
    [[ $status == 0 && $output == *"the mom's hook prepared this job"* && $output != *"not checked"* ]]
}
