#!/usr/bin/env bats
# What users put in names and folders stays theirs, and no one else's.
# shellcheck disable=SC2016,SC2154
load cluster

# A folder of root's in the test's own, which must stay as it is.
make_roots_folder() {
    mkdir -m 755 roots
    echo precious | tee roots/{file,profile.h5,report.txt,facts} >/dev/null
    describe_roots_folder >"$BATS_TEST_TMPDIR/before"
}
describe_roots_folder() { find roots -printf '%p %u %m %s %C@\n'; }
roots_folder_is_unchanged() { describe_roots_folder | diff "$BATS_TEST_TMPDIR/before" -; }

@test "a second user can neither read nor disturb the first's data" {
    submit -w n1 --profile=hotspots --wrap 'srun work wait'
    ready 1
    local spool=/var/spool/rankprof/$JOB attempt
    for attempt in "cat $spool/asked/0.0.raw" "cat $spool/facts" "touch $spool/asked/x" "touch $spool/x" \
        "mv $spool $spool-moved" "mkdir /var/spool/rankprof/$((JOB + 1))" "ls $HERE/rankprof-$JOB" "rm /run/rankprof/$JOB"; do
        run ! cluster run bob n1 sh -c "$attempt"
        contains "$output" "Permission denied"
    done
    same "$(cluster run bob n1 rankprof job publish --ended --results /tmp/bobs "$JOB")" ""
    cluster run bob n1 rankprof job end "$JOB"
    run ! bob rankprof report "$JOB"
    run ! bob rankprof reduce "$JOB"
    touch go
    drain_queue
    has_steps "rankprof-$JOB" "batch dash: 0@n1" "0 work: 0@n1"
    run ! bob rankprof report "rankprof-$JOB"
}

@test "a folder that another user has put in the results' place is not used" {
    chmod 1777 .
    submit --hold --profile=hotspots --wrap work
    bob mkdir -m 777 "rankprof-$JOB"
    alice scontrol release "$JOB"
    drain_queue
    [[ -z $(ls -A "rankprof-$JOB") ]]
    is_finished "rankprof-$JOB-2"
    contains "$(<"slurm-$JOB.out")" "rankprof report rankprof-$JOB-2"
}

@test "links, pipes and odd names in the spool harm nothing, and the rest is reported" {
    make_roots_folder
    cat >job.sh <<END
#!/bin/sh
srun work
cd "\$RANKPROF_SPOOL"
ln -s $HERE/roots folder; ln -s $HERE/roots programs; ln -s $HERE/roots/file link.0.raw; ln -s $HERE/roots/file link.step
mkfifo pipe.0.raw pipe.step; mkdir -p deep/er; touch -- -rf '\$(touch ran)' 'new
line.raw'
END
    batch -w n1 --profile=hotspots job.sh
    contains "$(digest "rankprof-$JOB")" "0 work: 0@n1"
    roots_folder_is_unchanged
    spool_is_empty
}

@test "a spool whose facts its user has rewritten gives that user no more rights" {
    make_roots_folder
    policy "spool_expiry = 1s"
    batch -w n1 --profile=hotspots --wrap "work; printf 'id=1\\0uid=0\\0gid=0\\0profile=hotspots\\0results=$HERE/roots/new\\0output=$HERE/roots/file\\0' >\$RANKPROF_SPOOL/facts"
    contains "$(<"slurm-$JOB.out")" "Permission denied"
    sleep 2
    bob srun -D / -w n1 true
    eventually spool_is_empty
    roots_folder_is_unchanged
}

@test "links in the results folder and in the output's place are not written through" {
    make_roots_folder
    batch -w n1 --profile=out=results -o job.out --wrap \
        "work; ln -s $HERE/roots/report.txt $HERE/roots/report.html results; ln -sf $HERE/roots/file job.out"
    is_finished results
    [[ ! -L results/report.txt && ! -L results/report.html ]]
    alice ln -s roots link
    run ! alice srun --profile=out=link work
    roots_folder_is_unchanged
}

@test "odd job names and folders stay text" {
    local name
    for name in '../../x' '$(touch ran);`touch ran`' $'--uid=0\nresults=/\e[2J'; do
        run -0 alice srun --job-name="$name" '--profile=out=$(touch ran) ü/%x' true
        [[ $output != *$'\e'* ]]
    done
    same "$(ls -A)" '$(touch ran) ü'
    same "$(find . -mindepth 3 -maxdepth 3 -name profile.h5 -uid 4001 -printf x)" xxx
    [[ -z $(find "$CLUSTER/home" -name ran) ]]
}

@test "a spool that users could change is refused, and the job runs on" {
    policy 'spool = "/tmp/alices/spool"'
    cluster run alice n1 mkdir /tmp/alices
    run -0 alice srun -w n1 --profile=hotspots echo runs
    contains "$output" "the spool is not safe: /tmp/alices belongs to user 4001" runs
    same "$(root_on n1 ls -A /tmp/alices)" ""
}

@test "the site's command has the user's rights, and nothing of the daemon's" {
    policy "report_command = {/bin/sh, -c, 'exec >\"\$0.seen\"; id; ls /proc/self/fd | xargs; env | cut -d= -f1 | sort | xargs'}"
    batch --profile=out=results --wrap work
    same "$(<results.seen)" "uid=4001(alice) gid=4001(alice) groups=4001(alice)" "0 1 2 3" "HOME PATH PWD SLURM_CONF USER"
}
