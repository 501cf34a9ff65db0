#!/usr/bin/env bats
load helpers

# Leaves `whole`, and a profile of the stripped `program` with no names.
profile_stripped() {
    cp "$SOURCES/leaves.c" .
    gcc -O1 -g "$@" -o whole leaves.c
    objcopy --only-keep-debug whole kept.debug
    strip -o program whole
    sample_program
    [[ $(column functions name) == program+0x* ]]
}

sample_program() {
    python <<<'sample_everywhere("program", ["leaf_hidden"], symbols_from="whole")'
}

is_named() {
    [ "$(column functions name) $(column functions line)" = "leaf_hidden 17" ]
}

@test "--search-dir finds a debug file by its build id, at any depth and under any name" {
    profile_stripped
    mkdir -p "debug files/deep"
    mv kept.debug "debug files/deep/anything"
    before=$("$STAGE" read profile.h5)
    rankprof resolve profile.h5 --search-dir "debug files/"
    is_named
    [ "$("$STAGE" read profile.h5)" = "$before" ]
    [[ $(column sources text) == *"LEAF(leaf_hidden, static)"* ]]
}

@test "a debug file of another build is refused aloud" {
    profile_stripped
    mkdir other
    gcc -O1 -g -DVARIANT=2 -o other/program.debug leaves.c
    run -0 rankprof resolve profile.h5 --search-dir other
    [[ $output == *"refused other/program.debug: it belongs to another build of program"* ]]
    [[ $(column functions name) == program+0x* ]]
}

@test "a debug link is followed, and checked by build id or else by checksum" {
    for id in sha1 none; do
        profile_stripped -Wl,--build-id=$id
        objcopy --add-gnu-debuglink=kept.debug program
        mkdir -p .debug
        mv kept.debug .debug
        sample_program
        is_named
        gcc -O1 -g -DVARIANT=2 -Wl,--build-id=$id -o .debug/kept.debug leaves.c
        run -0 sample_program
        [[ $output == *"refused $PWD/.debug/kept.debug"* ]]
        [[ $(column functions name) == program+0x* ]]
    done
}

@test "resolving where the binary and the source are gone loses nothing" {
    profile_stripped
    rankprof resolve profile.h5 --search-dir .
    cp profile.h5 before
    rm whole kept.debug leaves.c
    rankprof resolve profile.h5
    cmp profile.h5 before
    rm program
    rankprof resolve profile.h5
    cmp profile.h5 before
}

@test "debuginfod is asked by resolve alone, and only when the user has set it up" {
    export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
    profile_stripped
    mkdir -p "server/buildid/$(column modules build_id)"
    mv kept.debug "server/buildid/$(column modules build_id)/debuginfo"
    sample_program
    DEBUGINFOD_URLS='' rankprof resolve profile.h5
    [[ $(column functions name) == program+0x* ]]
    [ ! -e cache ]
    rankprof resolve profile.h5
    is_named
}

@test "source that was edited after the build is left out, and --source-dir supplies the right one" {
    mkdir -p old/src wrong moved/src
    sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "$SOURCES/inlined.c" | tee moved/src/inlined.c >old/src/inlined.c
    gcc -O2 -g -o program "$PWD/old/src/inlined.c"
    sed -i '1s/^/\n\n/' old/src/inlined.c
    touch -d '+1 minute' old/src/inlined.c
    cp old/src/inlined.c wrong
    run -0 python <<<'sample_everywhere("program", ["outer"])'
    [[ $output == *"left out the source of $PWD/old/src/inlined.c: it was changed after the program was built"* ]]
    run -0 rankprof resolve profile.h5 --source-dir wrong
    [[ $output == *"refused wrong/inlined.c"* ]]
    [ -z "$(column sources text)" ]
    rankprof resolve profile.h5 --source-dir wrong --source-dir moved
    python "$SOURCES/inlined.c" <<'END'
lines = open(sys.argv[1]).read().splitlines()
kept = tables.read("profile.h5", "sources")
assert len(kept) > 20 and all(row.text == lines[row.line - 1] for row in kept), kept
END
}

@test "resolving a results folder renews its reports" {
    gcc -O2 -g -o whole "$SOURCES/inlined.c"
    strip -o program whole
    rankprof run -o results ./program
    run ! grep -q innermost results/report.txt
    rankprof resolve results --search-dir .
    grep -q innermost results/report.txt
}

@test "a folder that does not exist is refused before anything changes" {
    profile_stripped
    run -1 rankprof resolve profile.h5 --search-dir absent
    [[ $output == *"cannot read the folder absent: No such file or directory"* ]]
    run -2 rankprof resolve
}
