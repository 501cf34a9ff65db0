#!/usr/bin/env bats
# `rankprof doctor` on the throw-away Slurm cluster: each fault is made, found, and mended as it says.
load ../slurm/cluster

LIB=$PREFIX/lib/rankprof
STACK=$CLUSTER/etc/plugstack.conf

setup_file() { start_cluster "PartitionName=packed Nodes=n1 OverSubscribe=FORCE:4"; }

# finds HOST STATUS PART...: as root.
finds() {
    run "-$2" root_on "$1" rankprof doctor
    contains "$output" "${@:3}"
}

# mend HOST: runs the command that the last doctor gave.
mend() { root_on "$1" sh -c "$(grep -m1 -oP '(to mend|run): \Kch(mod|own) .*' <<<"$output")"; }

@test "doctor: a sound cluster has no fault, and no trace is left" {
    run -0 alice rankprof doctor --nodes all
    contains "$output" "On 2 nodes:" "ok       spool        /var/spool/rankprof" "the plugin suits Slurm" \
        "was sampled, with whole call paths" "partition packed has OverSubscribe=FORCE:4" "0 faults"
    [[ ! $(ls -A) && ! $(spooled) && ! $(root_on n1 find /tmp -maxdepth 1 -name 'rankprof-*') ]]
    run -1 alice rankprof doctor --nodes n9
    contains "$output" "no node 'n9'"
}

@test "doctor: reaches all nodes from inside a job, and a default profile keeps no record of it" {
    policy "archive = \"$HERE/archive\"" 'default = "summary"'
    run -0 alice salloc -w n1 env SINFO_PARTITION=packed rankprof doctor --nodes all
    contains "$output" "On 2 nodes:" "0 faults"
    drain_queue
    [[ ! -e archive ]]
}

@test "doctor: the policy" {
    policy '' 'spol = "/x"'
    finds login 1 "rankprof.conf:2: unknown key 'spol'; did you mean 'spool'" "to mend: correct that"
    policy 'enabled = false' 'readers = {suport}' 'rule r { users = {alice, alicia, "a*"} }' 'report_command = {"/none"}'
    finds login 1 "remove enabled = false" "group 'suport'" "rule 'r' names the user 'alicia'" "report_command /none"
    [[ $output != *"'alice'"* && $output != *"'a*'"* ]]
    policy ''
    chmod 660 "$POLICY"
    finds login 1 "others can write"
    mend login
    finds login 1 "users cannot use"
    mend login
    finds login 0 "ok       policy"
}

@test "doctor: the plugin and its line" {
    local sound
    sound=$(<"$STACK")
    echo "# $sound" >"$STACK"
    finds login 1 "does not name the plugin" "optional $LIB/spank_rankprof.so"
    mkdir -p "$CLUSTER/etc/stack.d"
    echo "include stack.d/*.conf" >"$STACK"
    echo "required $LIB/spank_rankprof.so conf=x config=/run/cluster/typo.conf" | tee "$CLUSTER"/etc/stack.d/{a,b}.conf
    finds login 1 "names the plugin 2 times" "unknown argument 'conf=x'" "write optional" "typo.conf does not exist"
    echo "optional /none/spank_rankprof.so" >"$STACK"
    finds login 1 "cannot load the plugin" "--with-slurm"
    echo 'const unsigned plugin_version = 20 << 16 | 2 << 8;' | cc -shared -x c -o spank_rankprof.so -
    echo "optional $HERE/spank_rankprof.so" >"$STACK"
    finds n1 1 "was built for Slurm 20.02, and this host runs" "--with-slurm=PREFIX"
    echo "$sound" >"$STACK"
}

@test "doctor: a slurmd that is older than the plugin's line" {
    mv "$STACK" kept
    cluster kill-node n2
    cluster boot-node n2
    eventually root_on n2 scontrol show slurmd
    mv kept "$STACK"
    finds n2 1 "slurmd started without the plugin" "restart slurmd"
    touch -d '5 seconds' "$STACK"
    contains "$(cluster run alice n2 rankprof doctor)" "has changed since slurmd started"
    touch -d '1 hour ago' "$STACK"
    cluster kill-node n2
    cluster boot-node n2
    eventually root_on n2 rankprof doctor
}

@test "doctor: the spool and the archive" {
    policy 'spool = "/tmp/small/spool"' "archive = \"$HERE/archive\""
    root_on n1 sh -c 'mkdir /tmp/small && mount -t tmpfs -o size=2m,mode=755 tmpfs /tmp/small && mkdir -m 700 /tmp/small/spool'
    mkdir -m 777 archive
    finds n1 1 "chmod o+x /tmp/small/spool" "cannot see /tmp/small/spool" "less room than spool_limit" \
        "could remove each other's records" "chmod 755 $HERE/archive"
    chmod 1777 archive
    root_on n1 sh -c 'chmod 755 /tmp/small/spool && mkdir /tmp/small/spool/77~1000-1'
    finds n1 0 "ok       spool" "ok       archive" "job 77 has ended, and its data is still in"
    run ! root_on n1 cp /dev/zero /tmp/small/filler
    chown 4001 archive
    finds n1 1 "is full" "chown root $HERE/archive"
    root_on n1 mount -o remount,ro /tmp/small
    finds n1 1 "read-only"
}

@test "doctor: a collector that is missing or broken" {
    mv "$CLUSTER/prefix/lib/rankprof/librankprof.so" kept
    finds login 1 "librankprof.so: No such file" "make install" "the collector wrote nothing"
    echo 'void _exit(int); __attribute__((constructor)) void fail(void) { _exit(3); }' |
        cc -shared -x c -o "$CLUSTER/prefix/lib/rankprof/librankprof.so" -
    finds login 1 "/bin/sh fails with the collector"
    mv kept "$CLUSTER/prefix/lib/rankprof/librankprof.so"
}

@test "doctor: perf events that users may not open" {
    root_on n1 sh -c 'echo 3 >/tmp/level && mount --bind /tmp/level /proc/sys/kernel/perf_event_paranoid'
    finds n1 0 "users cannot open perf events" "sysctl kernel.perf_event_paranoid=2"
    root_on n1 umount /proc/sys/kernel/perf_event_paranoid
}

@test "doctor: names the nodes that are at fault, differ, are busy or are down" {
    policy ''
    root_on n2 sh -c "install -d -m 777 /var/spool/rankprof && echo 'max_rate = 9' >/tmp/other &&
        mount --bind /tmp/other $PREFIX/etc/rankprof.conf"
    run -1 alice rankprof doctor --nodes 'n[1-2]'
    contains "$output" "FAULT    spool        [n2] the spool is not safe" "ok       spool        [n1]" \
        "warning  policy       [n2] not as on this host"
    root_on n2 sh -c "umount $PREFIX/etc/rankprof.conf && chmod 755 /var/spool/rankprof"

    submit -w n1 --exclusive --wrap 'sleep 100'
    eventually job_is "$JOB" RUNNING
    root_on login scontrol update node=n2 state=drain reason=test
    run -1 alice rankprof doctor --partition main --wait 1
    root_on login scontrol update node=n2 state=resume
    contains "$output" "[n1] not checked: " "longer --wait" "[n2] not checked: the node is drain"
}

@test "archive: through Slurm, users see their own jobs, and readers everyone's" {
    policy 'archive = "/home/archive"' 'default = "summary,rate=200"' 'readers = {support}'
    batch -A physics --wrap work
    contains "$(alice rankprof jobs)" "$JOB " alice physics work "1 job,"
    contains "$(carol rankprof jobs --user alice)" "1 job,"
    contains "$(carol rankprof report "$JOB")" work_of_rank_0
    contains "$(bob rankprof jobs)" "0 jobs"
    run ! bob rankprof report "$JOB"
    run ! bob mkdir /home/archive/4003
    run ! carol touch "/home/archive/4001/records/$JOB/profile.h5"
}
