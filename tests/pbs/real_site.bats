#!/usr/bin/env bats
# An administrator's work on a real PBS. This installs and removes the hooks and rewrites the policy and
# mom_priv/epilogue, so it runs only where RANKPROF_PBS_ON says how to be root on the moms.
# shellcheck disable=SC2016,SC2030,SC2031 # scripts are expanded in the job, and each test has its own JOB
load real

on_moms() {
    local mom
    for mom in $(rankprof-pbs nodes | cut -d' ' -f1); do $RANKPROF_PBS_ON "$mom" "$1" || return; done
}

moms_are_current() { on_moms "$PREFIX/bin/rankprof-pbs check 2>&1 | grep -qxF 'policy: $POLICY'"; }
install_hooks() { rankprof-pbs install --config "$POLICY" && await moms_are_current; }

setup_file() {
    find_pbs
    [[ $ABSENT || ($EUID == 0 && ${RANKPROF_PBS_ON-}) ]] || ABSENT="changing a real PBS needs root and RANKPROF_PBS_ON"
    [[ ! $ABSENT ]] || return 0
    SITE=$(mktemp -d "$(dirname "$WORK")/../rankprof-site-XXXXXX")
    chmod 755 "$SITE"
    SITE=$(realpath "$SITE")
    export SITE POLICY=$SITE/rankprof.conf RANKPROF_CONFIG=$SITE/rankprof.conf
    PBS_HOME=$(sed -n 's/^PBS_HOME=//p' "${PBS_CONF_FILE-/etc/pbs.conf}")
    export PBS_HOME
    install_hooks
}

teardown_file() {
    [[ ! $WORK ]] || rm -r "$WORK"
    [[ ! $ABSENT ]] || return 0
    POLICY=$PREFIX/etc/rankprof.conf install_hooks
    rm -r "$SITE"
}

setup() {
    enter_work
    : >"$POLICY"
}

teardown() {
    delete_jobs
    [[ $ABSENT ]] || on_moms "rm -f $PBS_HOME/mom_priv/epilogue"
}

accounting_record() { grep -h ";E;$JOB;" "$PBS_HOME"/server_priv/accounting/*; }

@test "real PBS: installing again changes nothing" {
    local before
    before=$(qmgr -c 'print hook' && qmgr -c 'list resource')
    run -1 as_user rankprof-pbs uninstall
    install_hooks
    [[ $(qmgr -c 'print hook' && qmgr -c 'list resource') == "$before" ]]
    rankprof doctor
}

@test "real PBS: a job that does not ask is just as it would be with no hooks" {
    describe() {
        TEXT=$'"""it\'s, a\\b\né' submit "#" -h -V -N sim -A 'a b' -P p -j oe -M a@b,c@d -W umask=027 "$@"
        as_user qalter -l walltime=99 "$JOB"
        qstat -f "$JOB" | sed -z 's/\n\t//g' | grep -avE '^Job Id|time = [A-Z]|queue_rank' | tr , '\n' | sort
    }
    local with
    with=$(describe -l ncpus=2,mem=1gb && describe "${TWO_NODES[@]}" -J 1-40)
    qmgr -c 'set hook rankprof_server enabled=false'
    run diff -a <(echo "$with") <(describe -l ncpus=2,mem=1gb && describe "${TWO_NODES[@]}" -J 1-40)
    install_hooks
    [[ $status == 0 && $with == *Resource_List.select* ]]
}

@test "real PBS: the site's own resources and defaults are kept in an old-style request" {
    qmgr -c 'create resource rankprof_test_cards type=long,flag=hn'
    qmgr -c 'set server resources_default.mem = 3mb'
    run rankprof doctor
    install_hooks
    submit "#" -h -l rankprof_test_cards=2 -l profile=hotspots
    local select
    select=$(attribute Resource_List.select)
    delete_jobs
    qmgr -c 'unset server resources_default.mem'
    qmgr -c 'delete resource rankprof_test_cards'
    install_hooks
    [[ $select == 1:ncpus=1:mem=3mb:rankprof_test_cards=2 && $output == *"resources changed"* ]]
}

@test "real PBS: headline figures reach the accounting record, and users cannot supply them" {
    run_job "pbsdsh -- /bin/sh -c '$BUSY'" "${TWO_NODES[@]}" -l profile=hotspots
    run -0 accounting_record
    [[ $output =~ resources_used.rankprof_efficiency=(0\.[0-9]+|1)\  ]]
    [[ $output == *resources_used.rankprof_wasted_core_hours=* && $output == *resources_used.rankprof_program=*sh\ * ]]
    run ! submit "#" -l rankprof_efficiency=1
}

@test "real PBS: the site's epilogue script runs as it does without the hooks" {
    printf '#!/bin/sh\necho "epilogue $# $(id -u) $2 $3 $4 $8 $9 ${10} $PWD $PBS_JOBDIR"\n' >"$SITE/epilogue"
    on_moms "install -m 700 $SITE/epilogue $PBS_HOME/mom_priv/epilogue"
    run_job "exit 3" -N sim -A physics "${TWO_NODES[@]}" -o unprofiled
    run_job "exit 3" -N sim -A physics "${TWO_NODES[@]}" -o profiled -l profile=hotspots
    rankprof-pbs uninstall
    await on_moms "test ! -e $PBS_HOME/mom_priv/hooks/rankprof_mom.HK"
    run_job "exit 3" -N sim -A physics "${TWO_NODES[@]}"
    install_hooks
    tail unprofiled profiled
    [[ $(<out) == "epilogue 10 0 $JOB_USER "* && $(<unprofiled) == "$(<out)" && $(<profiled) == "$(<out)" ]]
}

@test "real PBS: a broken policy refuses only jobs that ask, also those that were queued" {
    submit "touch ran" -h -l profile=hotspots -e refused
    printf '\nenabeld = true\n' >"$POLICY"
    as_user qrls "$JOB"
    finish
    [[ ! -e ran ]]
    grep -q "rankprof.conf:2: unknown key 'enabeld'" refused
    run ! submit "#" -l profile=hotspots
    [[ $output == *"rankprof.conf:2: unknown key 'enabeld'"* ]]
    run_job "echo fine" "${TWO_NODES[@]}"
    [[ $(<out) == fine && ! -s err ]]
    run -1 rankprof doctor
    [[ $output == *"rankprof.conf:2"* ]]
}

@test "real PBS: hooks that have lost rankprof leave other jobs alone" {
    local hook
    for hook in rankprof_server rankprof_mom; do
        qmgr -c "export hook $hook application/x-python default" | sed "s|$PREFIX/bin|/nonexistent|" >"$SITE/hook"
        qmgr -c "import hook $hook application/x-python default $SITE/hook"
    done
    await on_moms "grep -q /nonexistent $PBS_HOME/mom_priv/hooks/rankprof_mom.PY"
    run -1 rankprof doctor
    [[ $output == *"to mend: "*"rankprof-pbs install"* ]]
    run ! submit "#" -l profile=hotspots
    run_job "pbsdsh -- /bin/echo fine" "${TWO_NODES[@]}"
    install_hooks
    [[ $(<out) == $'fine\nfine' && ! -s err && $(accounting_record) == *" run_count=1"* ]]
}

@test "real PBS: rules see the user, the project and the queue" {
    echo "rule r { users = {$JOB_USER} projects = {closed} queues = {\"*\"} allow = false }" >"$POLICY"
    run ! submit "#" -P closed -l profile=hotspots
    [[ $output == *"rule 'r'"* ]]
    submit "#" -h -P open -l profile=hotspots
    run ! as_user qalter -P closed "$JOB"
}

@test "real PBS: enabled = false acts at once" {
    submit 'echo "[$LD_PRELOAD]"' -h -l profile=hotspots
    echo "enabled = false" >"$POLICY"
    as_user qrls "$JOB"
    finish
    [[ $(<out) == "[]" && $(<err) == *"turned off"* && ! -e $RESULTS ]]
    submit 'echo "[$LD_PRELOAD]"' -h -l profile=hotspots
    [[ $(attribute Resource_List.place) != *excl* ]]
}

@test "real PBS: the site's default leaves a record in the archive and nothing else" {
    echo "archive = \"$SITE/archive\" default = \"summary,rate=200\"" >"$POLICY"
    submit "pbsdsh -- /bin/sh -c '$BUSY'; $PAUSE; rm paused go" -h "${TWO_NODES[@]}" -P climate
    [[ $(attribute Resource_List.place) == scatter ]]
    as_user qrls "$JOB"
    await test -e paused
    RESULTS=$JOB
    is_on_two_hosts
    touch go
    finish
    [[ $(echo *) == "err out" && ! -s out && ! -s err ]]
    is_on_two_hosts
    run_job "$BUSY" -l profile=off
    run -0 as_user rankprof jobs --format csv
    [[ $(column_of account <<<"$output") == climate ]]
}

@test "real PBS: a job that is run again keeps both attempts" {
    submit "$BUSY; [ -e once ] || { touch once; sleep 100; }" -l profile=hotspots
    await test -e once
    qrerun "$JOB"
    finish
    has_results
    [[ $(as_user rankprof report "$RESULTS" --view steps --format csv | column_of program | wc -w) == 2 ]]
}

@test "real PBS: an uninstall harms no queued or running job" {
    submit "touch started; until [ -e go ]; do sleep 0.2; done; /bin/echo ran" -l profile=hotspots -o running
    local running=$JOB
    await test -e started
    submit "/bin/echo ran" -h -l profile=hotspots
    run -0 rankprof-pbs uninstall
    [[ $output == *"still hold profile"* ]]
    touch go
    as_user qrls "$JOB"
    await has_left "$running"
    finish
    run -0 rankprof-pbs uninstall
    local left
    left=$(qmgr -c 'list hook' && qmgr -c 'list resource')
    install_hooks
    [[ $(<running) == ran && $(<out) == ran && ! -s err && $left != *rankprof* ]]
    # What the running job measured is handed in once the hooks are back.
    run_job "#" "${TWO_NODES[@]}"
    await test -e "rankprof-${running%%.*}/report.html"
}
