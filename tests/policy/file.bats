#!/usr/bin/env bats
# The policy and presets as people save them, and the examples. tests/unit has the rules themselves.
load ../slurm/results

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export RANKPROF_CONFIG=$PWD/rankprof.conf HOME=$PWD
    PRESETS=.config/rankprof/presets.conf
    umask 022
    mkdir -p .config/rankprof
}

admit() { rankprof admit --uid="$EUID" --gid="$(id -g)" --account= --partition=main "$@" 2>&1; }

# The ways in which an editor, Windows or a web page changes a file; each is a script for sed -z.
SAVED_AS=('s/\n/\r\n/g' 's/\n/\r/g' 's/^/\xef\xbb\xbf/' 's/ /\t/g' 's/ = /\xc2\xa0=\xc2\xa0/g' 's/ = /=/g' 's/\n$//'
    's/\n/  # caf\xe9, café, "open\n/g' 's/\n/ \/\/ note\n\n/g' "s/\"/'/g" 's/profile/PROFILE/;s/false/No/' 's/ = {/ =\n{/')

@test "policy: a file means the same however it was saved" {
    local change
    for change in "${SAVED_AS[@]}"; do
        echo "$change"
        printf '%s\n' '# The site' 'rule "small" {' '  partitions = {"main", "debug"}' '  whole_nodes = false' \
            '  max_rate = 50' '}' | LC_ALL=C sed -z "$change" >rankprof.conf
        printf '%s\n' '# Mine' 'preset "mine" {' '  profile = "shared,rank=2"' '}' | LC_ALL=C sed -z "$change" >"$PRESETS"
        same "$(admit --profile=mine)" profile=hotspots,rank=2,rate=50,shared whole_nodes=0 notice=
    done
}

@test "policy: a file that cannot be read is refused with its line and the cause" {
    local case
    for case in 'max_rate =\nenabled = true|2: this key has no value' 'spool = “/x”|2: put a value with' \
        'max_rate = 1,000|2: ' 'default_fraction = 0,5|2: ' 'spool_limit = 100|2: spool_limit is' \
        'default = "system"|2: default: profile item' '[site]|2: unknown key'; do
        printf '# line 1\r\n%b\n' "${case%|*}" >rankprof.conf
        run -2 admit --profile=hotspots
        contains "$output" "rankprof.conf:${case#*|}"
        admit --profile=off
    done
    echo 'enabled = false' | iconv -t UTF-16 >rankprof.conf
    run -2 admit --profile=hotspots
    contains "$output" "save it as UTF-8"
}

@test "policy: a user's presets that do not parse are named, and spoil only profiles that need them" {
    printf 'preset "mine" {\n  profil = "summary"\n}\n' >"$PRESETS"
    run -2 admit --profile=mine
    contains "$output" "presets.conf:2: unknown key 'profil'; did you mean 'profile'"
    admit --profile=hotspots
}

@test "policy: the example's keys parse, and decide as the defaults do" {
    decisions() {
        local profile
        for profile in hotspots shared rate=10000; do admit --profile=$profile --array-size=32 || true; done
        admit --profile=summary --array-size=33 || true
        rankprof doctor --lines | grep -e ^ok.spool -e ^ok.archive
    }
    local defaults
    defaults=$(decisions)
    sed -E '/^\/\*/,$d; s/^#([a-z])/\1/' "$ROOT/etc/rankprof.conf" >rankprof.conf
    same "$(decisions)" "$defaults"
}

@test "policy: the examples work" {
    sed '/^\/\*$/d; /^\*\/$/d' "$PREFIX/share/rankprof/etc/rankprof.conf" >rankprof.conf
    cp "$PREFIX/share/rankprof/etc/presets.conf" "$PRESETS"
    contains "$(admit --profile=quick,shared --partition=debug)" profile=hotspots,rank=0-3,rate=1000,shared
    contains "$(admit --profile=fine)" "profile=hotspots,rank=0-3,rate=2000,out=profiles/%x-%j"
    run -2 admit --profile=quick --account=itar7
    contains "$output" "rule 'export control'" "Ask support"
    [[ -e $(awk '$1 == "optional" { print $2 }' "$PREFIX/share/rankprof/etc/plugstack.conf") ]]
}

@test "policy: every key is in the example and in the manual" {
    local key count=0
    while read -r key; do
        grep -qw "$key" "$ROOT/etc/rankprof.conf" || { echo "no $key in the example" && false; }
        grep -q "\`${key}[\` ]" "$ROOT/docs/policy.md" || { echo "no $key in the manual" && false; }
        count=$((count + 1))
    done < <(grep -ohP 'CFG_\w+\("\K\w+' "$ROOT"/policy/*.c)
    ((count > 30))
}
