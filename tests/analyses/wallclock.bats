#!/usr/bin/env bats
# The programs print what they measured of themselves, as NAME=SECONDS.
# shellcheck disable=SC2016,SC2034,SC2154 # the profiled shells expand; `measured` sets the variables
load analyses

setup_file() {
    export BIN=$BATS_FILE_TMPDIR WAITS=$BATS_FILE_TMPDIR/waits
    local SOURCES=$ROOT/tests/analyses/wallclock
    compile gcc "$WAITS" waits.c -pthread &
    compile gcc "$BIN/manners" manners.c -pthread
    compile gcc "$BIN/team" team.c -fopenmp
    compile mpicc.openmpi "$BIN/ranks" ranks.c
    wait $!
    # A hang must last for seconds, so this job runs beside the other tests.
    cd "$BIN" || return
    (profiled wallclock "$WAITS" work deadlock >hung || touch ended) 3>&- &
    until grep -qs pid= hung; do sleep 0.02; done
}

teardown_file() {
    eval "$(<"$BIN/hung")"
    [[ -e $BIN/ended ]] || kill -KILL "$pid"
    until [[ -e $BIN/ended ]]; do sleep 0.02; done
}

# measured COMMAND...: profiles it, and makes variables of what it prints.
measured() {
    profiled wallclock "$@" >said
    eval "$(<said)"
}

# agrees EXPRESSION SECONDS WHOLE: an expression for within 2 points of the whole.
agrees() { echo "abs($1 - ($2)) < 0.02 * $3"; }

@test "each kind of wait goes to the path that blocked, a raw one to <blocked>, and all adds up to the thread's life" {
    measured "$WAITS" calls
    local name checks=()
    for name in in_{sleep,syscall,read,stdio,mutex,rwlock,c11,condition,semaphore,barrier,join,system}; do
        checks+=("$(agrees "row(function='$name').inclusive" "${!name}" "$life")")
    done
    view_shows 'functions --thread 0' "${checks[@]}" "$(agrees 'total("exclusive")' "$life" "$life")" \
        'not those(function="in_raw") or row(function="in_raw").inclusive < 0.02'
    view_shows 'functions --thread 0 --metric blocked_time' \
        "row(function='<blocked>').exclusive > 0.95 * $off_in_raw" 'total("inclusive", function="in_work") < 0.005'
    view_shows waits 'row(called_by="in_mutex").kind == "lock"' 'row(called_by="in_read").file.endswith("waits.c")' \
        'row(called_by="in_sleep").count == 1' 'row(called_by="in_join").kind == "thread"' 'total("unfinished") == 0'
    view_shows 'waits --function in_read' 'len(rows) == 1'
    view_shows 'functions --metric cpu_time' 'total("inclusive", function="in_sleep") < 0.02'
}

@test "preempted time goes to the code that was running" {
    measured taskset -c "$(taskset -pc $$ | grep -o '[0-9]*$')" sh -c '"$0" work >rival & "$0" work; wait' "$WAITS"
    local first=$off_in_work
    eval "$(<rival)"
    view_shows 'functions --metric preempted_time' "row(function='in_work').inclusive > 0.7 * ($first + $off_in_work) > 0.05"
    view_shows 'functions --metric blocked_time' 'total("inclusive", function="in_work") < 0.005'
}

@test "waits of a few microseconds are placed too" {
    measured "$WAITS" brief
    view_shows 'functions --thread 0 --metric blocked_time' \
        "total('exclusive', function='<blocked>') < 0.02 * $life + 0.005" 'row(function="in_exchange").inclusive > 0'
}

@test "a jump out of a call ends it, and the child of vfork leaves its parent's account alone" {
    measured "$WAITS" jump spawn
    view_shows 'functions --thread 0' "abs(row(function='in_alarm').inclusive - $in_alarm) < 0.02" \
        "abs(total('exclusive') - $life) < 0.02" 'not those(function="in_sleep")'
}

@test "threads that are still blocked at exit, at exec or when cancelled have their time" {
    for scene in leave replace cancel; do
        measured "$WAITS" $scene
        view_shows 'functions --metric blocked_time' "0.5 < row(function='in_hang').inclusive / $start_blocked_threads < 1.45" \
            "row(function='<blocked>').exclusive > 0.5 * $start_blocked_threads"
    done
}

@test "a process that is killed is blocked until then and no longer: a child, an orphan, and a rank" {
    mkfifo said.fifo
    local launcher step
    for launcher in exec 'timeout 9' 'mpirun.openmpi -n 1 --mca odls_base_sigkill_timeout 0'; do
        # The second kill is for timeout, so that no one collects the program.
        measured sh -c "($launcher \"\$0\" hang >said.fifo 2>/dev/null) &"'
            read -r words <said.fifo; echo "$words"; eval "$words"; sleep 0.2
            date +until=%s.%N; [ "$1" != timeout ] || kill -KILL $!; kill -KILL $pid; wait; sleep 0.3' "$WAITS" "${launcher%% *}"
        [[ $launcher == mpirun* ]] && step='--step mpirun-1' || step=
        view_shows "waits $step" "abs(row(called_by='in_hang').unfinished - ($until - $since)) < 0.1"
    done
}

@test "a wait counts only while the rank is measured, also if it began before that and never ends" {
    profiled wallclock,delay=100ms,duration=150ms "$WAITS" nap{,,,,,} >said
    view_shows waits 'abs(row(called_by="in_sleep").time - 0.15) < 0.02'
    run -137 profiled wallclock,delay=100ms,duration=150ms sh -c '(sleep 0.4; kill -KILL $$) & exec "$0" hang' "$WAITS"
    view_shows waits 'abs(row(called_by="in_hang").unfinished - 0.15) < 0.02'
}

@test "a program that is killed at work, or goes on unmeasured, has no unfinished wait" {
    gcc -static -O2 -o static -x c - <<<'int usleep(unsigned); int main(void) { return usleep(200000); }'
    measured sh -c '"$0" crash; env ./static; sleep 0.01' "$WAITS"
    view_shows waits 'total("unfinished") == 0' 'total("time") < 0.15'
}

@test "a shell, timeout and tee that only attend the program are idle" {
    measured bash -c 'words=$(timeout 9 "$0" nap nap nap nap | tee log); echo "$words"' "$WAITS"
    view_shows waits "total('time', kind='[!u]*') < 1.2 * $life" 'row(called_by="in_sleep").count == 4'
    view_shows 'functions --metric idle_time' "total('exclusive') > 2 * $life"
}

@test "idle pools are left out, OpenMP's and one that starts before the collector; a program's own thread is not" {
    mkdir lib
    gcc -O2 -shared -fPIC -o lib/libpool.so "$ROOT/tests/analyses/wallclock/pool.c" -pthread
    measured sh -c 'LD_PRELOAD="$LD_PRELOAD $PWD/lib/libpool.so" OMP_WAIT_POLICY=passive exec "$0"' "$BIN/team"
    view_shows waits 'total("time") < 1.8 * row(function="*usleep").time'
    view_shows 'functions --metric idle_time' 'total("exclusive") > 1.1'
    measured "$WAITS" outlive
    view_shows waits 'row(called_by="in_sleep").time > 0.05'
}

@test "Python: its own thread's sleep shows, and its wait for a program's output does not" {
    measured "$PYTHON" "$ROOT/tests/analyses/wallclock/script.py"
    view_shows waits "$(agrees 'total("time", kind="sleep")' "$nap" "$nap")" "total('time', kind='thread') > 0.8 * $nap"
    measured "$PYTHON" -c 'import subprocess, sys; print(subprocess.run(sys.argv[1:], capture_output=True, text=True).stdout)' \
        "$WAITS" nap nap nap nap nap nap nap nap
    view_shows waits "total('time', kind='[!u]*') < 1.2 * $life"
}

@test "MPI: the rank that stalls is named with its call, and MPI's own threads are left out" {
    measured mpirun.openmpi -n 2 --mca mpi_yield_when_idle 1 "$BIN/ranks" 1300
    view_shows findings '"nanosleep in dawdle" in row(finding="stalled_rank").evidence'
    view_shows waits "$(agrees 'row(called_by="dawdle").time' "$dawdle" "$dawdle")" 'row(called_by="dawdle").time_max_rank == 1'
    view_shows ranks 'all(0.9 < row.inclusive / row.elapsed < 1.15 for row in rows)'
    view_shows 'functions --metric idle_time' "total('exclusive') > 2 * $dawdle"
}

@test "a program that sleeps: the finding names the call" {
    measured "$WAITS" nap{,,,,,,,,,,,,,,,,,,}
    view_shows findings '"usleep in in_sleep" in row(finding="blocked").title' 'not those(finding="hung")'
}

@test "a job that hangs: the call is named while it runs, and after it is killed" {
    cd "$BIN"
    eval "$(<hung)"
    until (($(date +%s%3N) > $(date -r hung +%s%3N) + 3200)); do sleep 0.05; done
    view_shows findings '"has been blocked in read in in_hang" in row(finding="hung").title' \
        'row(finding="hung").file.endswith("waits.c")' '"pthread_join" in row(finding="hung").evidence'
    kill -KILL "$pid"
    until [[ -e ended ]]; do sleep 0.02; done
    view_shows findings '"was blocked in read in in_hang" in row(finding="hung").title' \
        'not those(finding="silence") and not those(finding="blocked")'
    view_shows waits 'row(called_by="in_hang").unfinished > 3.1' 'row(called_by="in_join").unfinished > 3.1'
}

@test "the wrappers keep results, errno, arguments and symbol versions" {
    RATES=(wallclock)
    harmless 0 "$BIN/manners"
    grep -x '1 2 3 4 5' plain
}

@test "totals stay right in a raw file that is too small for the paths" {
    measured bash -c 'ulimit -f 24; exec "$0" nap nap' "$WAITS"
    view_shows functions "total('exclusive') > 0.95 * $life"
}

@test "the probe offers only what libc has, with all its arguments, and imports only reserved names" {
    local probe=$PREFIX/lib/rankprof/librankprof-wallclock.so
    defaults() { nm -D --defined-only "$1" | awk '$2 != "A" && $3 !~ /[^@]@[^@]/ { sub(/@.*/, "", $3); print $3 }' | sort -u; }
    defaults "$probe" | grep -v '^rankprof_' >offered
    grep -x pthread_cond_wait offered
    defaults "$(gcc -print-file-name=libc.so.6)" | comm -13 - offered | diff /dev/null -
    # A wrapper passes on six arguments, unless it is made for seven.
    printf '#include <%s.h>\n' aio dirent fcntl mqueue netdb poll pthread semaphore signal stdio stdlib termios threads unistd \
        sys/{epoll,eventfd,file,ioctl,mman,msg,select,sem,sendfile,socket,stat,uio,wait} |
        gcc -O2 -D_GNU_SOURCE -D_FORTIFY_SOURCE=2 -fsyntax-only -aux-info prototypes -x c -
    sed -nE 's/.* extern [^(]*\b(\w+) \(([^,;]*,){6}.*/\1/p' prototypes | sort -u | comm -12 - offered >long
    diff long <(grep -oP '^WRAP_SEVEN\(\K\w+' "$ROOT/collector/wallclock/wrap_calls.c" | sort)
    nm -D --undefined-only "$probe" | awk '{ print $2 }' >imported
    run -1 grep -Ev '^(_|dl|rankprof_)' imported
}
