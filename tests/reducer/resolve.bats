#!/usr/bin/env bats
load helpers

# Leaves `whole`, and a profile of the stripped `program` with no names.
profile_stripped() {
    cp "$SOURCES/leaves.c" .
    gcc -O1 -g -Wl,--build-id "$@" -o whole leaves.c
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

@test "with no build id, the unstripped file is found by its contents, and other code or lines are refused" {
    profile_stripped -Wl,--build-id=none
    mkdir other right
    gcc -O1 -g -DVARIANT=2 -Wl,--build-id=none -o other/program leaves.c
    run -0 rankprof resolve profile.h5 --search-dir other
    [[ $output == *"refused other/program"* && $(column functions name) == program+0x* ]]
    cp whole right/anything
    rm program
    rankprof resolve profile.h5 --search-dir right
    is_named

    cp whole program
    sample_program
    sed -i '1s/^/\n/' leaves.c
    gcc -O1 -g -Wl,--build-id=none -o program leaves.c
    rankprof resolve profile.h5
    is_named
}

@test "a debug file of another build is refused aloud" {
    profile_stripped
    mkdir other
    gcc -O1 -g -DVARIANT=2 -Wl,--build-id -o other/program.debug leaves.c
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
    rankprof resolve profile.h5 --search-dir kept.debug
    is_named
    cp profile.h5 before
    rm whole kept.debug leaves.c
    rankprof resolve profile.h5
    cmp profile.h5 before
    rm program
    rankprof resolve profile.h5
    cmp profile.h5 before
}

@test "debug information that dwz shares is found by build id, and another build's is not used" {
    for name in whole sibling; do
        gcc -O2 -g -o $name "$SOURCES/inlined.c"
    done
    dwz -m shared.debug -M shared.debug whole sibling
    objcopy --compress-debug-sections whole program
    python <<<'sample_everywhere("program", ["outer"])'
    [ "$(column functions name | sort | xargs)" = "innermost middle outer" ]

    mkdir moved
    mv shared.debug moved/anything
    sed s/innermost/otherwise/ "$SOURCES/inlined.c" | gcc -O2 -g -x c -o other -
    cp other another
    dwz -m shared.debug other another
    run -0 python <<<'sample_everywhere("program", ["outer"])'
    [[ $output == *"no lines for program: its debug information needs shared.debug"* ]]
    [ "$(column functions name)" = outer ]
    rankprof resolve profile.h5 --search-dir moved
    [ "$(column functions name | sort | xargs)" = "innermost middle outer" ]
}

# Serves the folder `server` on loopback, and logs the requests.
start_server() {
    mkdir server
    "$PYTHON" -u -m http.server --bind 127.0.0.1 --directory server 0 >server.out 2>requests 3>&- &
    SERVER=$!
    until port=$(grep -oP 'port \K\d+' server.out); do
        kill -0 "$SERVER"
        sleep 0.05
    done
    export DEBUGINFOD_URLS=http://127.0.0.1:$port DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
}

teardown() {
    [ -z "${SERVER-}" ] || kill "$SERVER"
}

@test "debuginfod supplies debug files and source, to resolve alone and only when the user has set it up" {
    start_server
    profile_stripped
    served=server/buildid/$(column modules build_id)
    mkdir -p "$served/source$PWD"
    mv kept.debug "$served/debuginfo"
    mv leaves.c "$served/source$PWD"
    sample_program
    DEBUGINFOD_URLS='' rankprof resolve profile.h5
    [[ $(column functions name) == program+0x* ]]
    [ ! -s requests ]
    rankprof resolve profile.h5
    is_named
    [[ $(column sources text) == *"LEAF(leaf_hidden, static)"* ]]
}

@test "debuginfod is not asked about a file with no build id" {
    start_server
    profile_stripped -Wl,--build-id=none
    rankprof resolve profile.h5
    [ ! -s requests ]
}

@test "a debuginfod server's wrong file is refused, and a missing client library is named" {
    start_server
    profile_stripped
    served=server/buildid/$(column modules build_id)
    mkdir -p "$served" broken
    gcc -O1 -g -DVARIANT=2 -Wl,--build-id -o "$served/debuginfo" leaves.c
    run -0 rankprof resolve profile.h5
    [[ $output == *"refused $PWD/cache/"*"another build of program"* ]]
    [[ $(column functions name) == program+0x* ]]
    : >broken/libdebuginfod.so.1
    LD_LIBRARY_PATH=broken run -0 rankprof resolve profile.h5
    [[ $output == *"DEBUGINFOD_URLS is set, but its servers cannot be asked: "*libdebuginfod* ]]
}

@test "edited source is left out even if the binary was copied later, and names made by macros are no edit" {
    cp "$SOURCES/inlined.c" .
    gcc -O2 -g -o whole inlined.c
    sed -i '1s/^/\n\n/' inlined.c
    cp whole program
    python <<<'sample_everywhere("program", ["outer"])'
    [ -z "$(column sources text)" ]
    printf '#define MAKE(a, b) int a##b(void) { return 0; }\nMAKE(ma, in)\n' >pasted.c
    gcc -g -o program pasted.c
    python <<<'sample_everywhere("program", ["main"])'
    [[ $(column sources text) == *"MAKE(ma, in)" ]]
    printf '#define WORK work\nvoid WORK(void) {}\nint main(void) { work(); }\n' >renamed.c
    gcc -g -o program renamed.c
    python <<<'sample_everywhere("program", ["work"])'
    [[ $(column sources text) == *"void WORK(void)"* ]]
}

@test "a method whose class is named a line above it is no edit" {
    printf 'struct Grid {\n    int sum();\n};\nint Grid::\nsum() { return 0; }\nint main() {}\n' >grid.cpp
    g++ -g -o program grid.cpp
    python <<<'sample_everywhere("program", ["_ZN4Grid3sumEv"])'
    [[ $(column sources text) == *"sum() { return 0; }"* ]]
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

@test "a hot line that is edited while the program runs is not shown as what ran" {
    cp "$SOURCES/inlined.c" .
    gcc -O2 -g -o program inlined.c
    run -0 rankprof run -o results sh -c './program && sed -i s/0.5/0.7/ inlined.c'
    [[ $(column functions name results/profile.h5) == *innermost* ]]
    [ -z "$(column sources text results/profile.h5)" ]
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
